#include "engine/batch/page_computer.hpp"

#include <algorithm>
#include <utility>

#include "engine/ops/stack_view.hpp"

namespace wavelens {
namespace {

std::string signal_of(const Picture& picture) {
    const Signal& signal = metadata_of(picture).signal;
    return signal.name + '\n' + signal.unit;
}

}  // namespace

void PageComputer::compute(PageInFlight& page, std::shared_ptr<const Image> next) {
    next_image_ = std::move(next);
    const Document document = *std::exchange(page.document, std::nullopt);
    if (run_.output_of(page.index).given_up && !run_.options.gathers_tables) return;
    const double earlier_seconds = page.result.seconds;
    make_result(document, page);
    last_seconds_ = {last_seconds_[1], page.result.seconds - earlier_seconds};
    std::size_t result_bytes = 0;
    if (page.pictures && !page.pictures->empty()) {
        for (const Picture& picture : *page.pictures) result_bytes += bytes_held_by(picture);
        if (run_.has_output(page)) page.range = shared_range(page);
    }
    largest_page_bytes_ = std::max({largest_page_bytes_, bytes_held_by(document.source.picture()), result_bytes});
}

bool PageComputer::is_for_second_session(const PageInFlight& page, std::size_t pages_left) {
    // The quicker of two, since a page may have waited for a build.
    const double seconds_left = std::ranges::min(last_seconds_) * double(pages_left);
    return !run_.host.computed && page.index % 2 == 0 && run_.plan[page.index].input.part == 0 &&
           !run_.output_of(page.index).given_up && second_.takes(*page.document, first_, seconds_left);
}

void PageComputer::compute_in_second_session(PageInFlight& page) {
    const Document document = *std::exchange(page.document, std::nullopt);
    const auto error = second_.run(document.source, page.result.notes,
                                   [&](Session& session) { timing(page, [&] { evaluate(session, document, page); }); });
    if (error && !run_.stop) fail_computing(page, *error);
}

void PageComputer::make_result(const Document& document, PageInFlight& page) {
    if (runs_a_step(document.recipe)) {
        compute_on_device(document, page);
    } else {
        const std::optional<double> ink = ink_share(document.source.picture());
        page.pictures = {document.source.picture()};
        page.result.parts = {{.traits = {.ink = ink, .original_ink = ink}}};
    }
    // A book may name the second part of a page that turns out to stay whole.
    const InputPage& input = run_.plan[page.index].input;
    const bool whole = page.result.parts.empty() || page.result.parts.front().part == 0;
    if (input.part > 1 && input.number == 0 && whole && page.result.state != PageState::Failed && !run_.stop) {
        page.pictures.reset();
        fail_page(page, fmt::format("{}: no step divides the page", input.name(input.part)));
    }
}

std::optional<FloatRange> PageComputer::shared_range(const PageInFlight& page) {
    const PlannedPage& planned = run_.plan[page.index];
    if (planned.input.last_page == 0) return std::nullopt;
    if (surveyed_.first != planned.input.path) {
        if (!range_in_writing(planned.output, page.pictures->front(), run_.options.write)) return std::nullopt;
        surveyed_ = {planned.input.path, survey_file(page)};
    }
    const auto found = surveyed_.second.find(signal_of(page.pictures->front()));
    return found == surveyed_.second.end() ? std::nullopt : std::optional(found->second);
}

std::map<std::string, FloatRange> PageComputer::survey_file(const PageInFlight& page) {
    const PlannedPage& planned = run_.plan[page.index];
    std::map<std::string, FloatRange> ranges;
    const auto add = [&](const Picture& picture) {
        if (const auto own = range_in_writing(planned.output, picture, run_.options.write))
            ranges.try_emplace(signal_of(picture), *own).first->second.join(*own);
    };
    std::ranges::for_each(*page.pictures, add);
    const int first = page.index - (planned.input.page - 1);
    const int end = std::min<int>(page.index + planned.input.last_page, std::ssize(run_.plan));
    for (int index = std::max(first, 0); index < end && !run_.stop; ++index) {
        if (index == page.index || run_.plan[index].input.path != planned.input.path) continue;
        PageInFlight other{.index = index, .file = page.file};
        reader_.read(other);
        if (other.document) make_result(*std::exchange(other.document, std::nullopt), other);
        if (other.pictures) std::ranges::for_each(*other.pictures, add);
    }
    return ranges;
}

void PageComputer::compute_on_device(const Document& document, PageInFlight& page) {
    const auto error = first_.run(document.source, page.result.notes, [&](Session& session) {
        if (const auto next = std::exchange(next_image_, nullptr)) session.device().upload_ahead(next->bytes(), next);
        timing(page, [&] { evaluate(session, document, page); });
    });
    if (error) fail_computing(page, *error);
}

void PageComputer::fail_computing(PageInFlight& page, const std::string& error) const {
    page.result.parts.clear();
    fail_page(page, naming_page(run_.plan[page.index].input, error));
    run_.output_of(page.index).given_up = true;
}

void PageComputer::evaluate(Session& session, Document document, PageInFlight& page) const {
    const bool is_written = run_.has_output(page) && page.result.state == PageState::Waiting;
    const int wanted = run_.plan[page.index].input.part;
    PageResult result = page.result;
    std::vector<Picture> pictures;
    std::vector<Reports> all_reports;
    for (int part = std::max(wanted, 1), last = part; part <= last; ++part) {
        document.source = document.source.with_part(part);
        document.recipe.turn_to(document.source.page_id());
        std::optional<Finished> finished;
        if (is_written) finished = session.finish(document, rounding_for(run_.options.write.depth));
        const Reports reports = finished ? finished->reports : session.evaluate(document).reports;
        const int parts = parts_of(reports);
        if (part > parts) break;
        if (wanted == 0) last = parts;
        add_part(result, document, reports, finished ? &finished->picture : nullptr);
        if (finished) pictures.push_back(std::move(finished->picture));
        all_reports.push_back(reports);
    }
    page.result = std::move(result);
    if (is_written) page.pictures = std::move(pictures);
    if (!run_.has_output(page)) page.result.state = PageState::Done;
    for (std::size_t i = 0; run_.host.computed && i < all_reports.size(); ++i)
        run_.host.computed(page.index, page.result.parts[i].part, all_reports[i]);
}

void PageComputer::add_part(PageResult& result, const Document& document, const Reports& reports,
                            const Picture* picture) const {
    const Recipe& recipe = document.recipe;
    const int number = parts_of(reports) > 1 ? document.source.page_id().part : 0;
    // Those of the steps that see the whole page are the same for each part.
    const auto of_part = number == 0 ? reports.end() : reports.upper_bound(recipe.dividing_step());
    if (result.parts.empty())
        std::ranges::copy(notes_of({reports.begin(), of_part}, recipe), std::back_inserter(result.notes));
    for (const std::string& note : notes_of({of_part, reports.end()}, recipe))
        result.notes.push_back(fmt::format("part {}, {}", part_letter(number), note));
    PartResult& part = result.parts.emplace_back(PartResult{
        number, picture != nullptr ? traits_of(document, reports, *picture) : traits_found(recipe, reports)});
    if (picture != nullptr) part.sheet = sheet_of(document, reports, size_of(*picture));
    if (!run_.options.gathers_tables) return;
    for (const auto& [index, name] : table_names(recipe)) {
        const bool is_gathered = gathers_pages(std::span(recipe.steps()).subspan(index));
        const auto all_pages = is_gathered ? result_of(reports, index, kTableOfAllPages) : nullptr;
        part.tables.push_back(
            {name, all_pages ? all_pages : result_of(reports, index, recipe[index].operation().table)});
    }
}

}  // namespace wavelens
