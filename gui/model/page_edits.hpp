#pragma once

#include <QString>
#include <functional>
#include <optional>
#include <span>

#include "engine/ops/step.hpp"

// The edits that are for some pages of a book alone. Each is undone as one. They throw UsageError for a value that a
// step refuses, or when the recipe is full.
namespace wavelens {

class DocumentModel;

/// The first such step that is switched on.
std::optional<int> page_step(const DocumentModel& model, std::string_view name);
/// The first that cuts out the page: see Plan::frames_page.
std::optional<int> framing_step(const DocumentModel& model);

/// Changes a step for the page on show. Where that shifts the page, the frame and the areas that were drawn in later
/// steps are shifted with it; and where it turns the page, they are given up.
void correct_page(DocumentModel& model, int index, const QString& text, const std::function<void(Step&)>& change);

/// Anticlockwise, by quarter turns of the results.
void turn_pages(DocumentModel& model, std::span<const PageId> pages, int degrees);

/// Where the recipe frames each page of a book, a turn is meant for the page on show. Returns false, and does nothing,
/// for any other document, and for an odd angle without a `deskew` to take it.
bool turn_shown_page(DocumentModel& model, double degrees);

/// To before `place`, or else to the end. `all` are the book's pages in their order.
void move_pages(DocumentModel& model, std::vector<PageId> all, std::span<const PageId> pages,
                std::optional<PageId> place);

/// Brings them back if all are dropped already.
void drop_pages(DocumentModel& model, std::span<const PageId> pages);

/// Gives them the values that the page on show has of its own, but for what was painted on it.
void share_own_values(DocumentModel& model, std::span<const PageId> pages);
void reset_own_values(DocumentModel& model, std::span<const PageId> pages);

}  // namespace wavelens
