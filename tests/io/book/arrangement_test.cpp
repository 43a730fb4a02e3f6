// A book's order, and its project.
#include <random>

#include "engine/batch/common_size.hpp"
#include "engine/batch/plan.hpp"
#include "engine/project/book.hpp"
#include "engine/project/project_file.hpp"
#include "tests/support/bitmaps.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/images.hpp"

namespace wavelens {
namespace {

using testing::ElementsAre;

std::string book_fixture(const char* name) { return file_content(source_path("tests/io/fixtures") / name); }

TEST(BookProject, ReadsVersion4) {
    const Recipe recipe = parse_recipe(book_fixture("recipe-4.json"), "/nowhere/r.json");
    EXPECT_EQ(to_text(recipe[1]), "threshold:level@3=100,level@3b=90");
    const Project project = parse_project(book_fixture("project-4.wavelens"), "/nowhere/p.wavelens");
    EXPECT_EQ(parse_project(project_json(project, "/nowhere/p.wavelens"), "/nowhere/p.wavelens"), project);
    ASSERT_TRUE(project.book);
    EXPECT_EQ(project.book->title, "Tides");
    EXPECT_EQ(number_in_book(*project.book, project.source), 3);
    std::vector<std::string> names;
    for (const InputPage& page : list_book(*project.book, project.recipe)) names.push_back(page.name(page.part));
    EXPECT_THAT(names,
                ElementsAre("/nowhere/scans/plates.tif, page 1", "/nowhere/scans/plates.tif, page 2b",
                            "/nowhere/scans/1.png, page 1b", "/nowhere/scans/2.png", "/nowhere/scans/1.png, page 1a"));
    EXPECT_EQ(to_text(parse_recipe(book_fixture("project-4.wavelens"), "/nowhere/p.wavelens")[1]), "threshold")
        << "its page numbers mean nothing to other files";
}

TEST(BookProject, IsNotProjectedWithItsDroppedPages) {
    Recipe recipe;
    recipe.append(parse_step("project"));
    const Book book{.files = {{"a", 5}}, .dropped = {PageId(2), PageId(3)}};
    EXPECT_THAT(error_of<UsageError>([&] { list_book(book, recipe); }), HasSubstr("without=2-3"));
}

TEST(BookProject, AProjectionIsToldOfThePagesThatAreDroppedAndBroughtBack) {
    Recipe recipe;
    recipe.append(parse_step("project:without=5"));
    Book book{.files = {{"a", 3}, {"b", 3}}, .dropped = {PageId(1), PageId(2)}};
    EXPECT_TRUE(gathers_dropped_pages(recipe, book));
    leave_out_dropped_pages(recipe, book, {});
    EXPECT_EQ(recipe[0].text("without"), "1-2 5");
    EXPECT_EQ(list_book(book, recipe).front().number, 3);

    const std::set<PageId> before = std::exchange(book.dropped, {PageId(2), PageId(4, 1)});
    leave_out_dropped_pages(recipe, book, before);
    EXPECT_EQ(recipe[0].text("without"), "2 5");
    EXPECT_TRUE(gathers_dropped_pages(recipe, book)) << "a part cannot be left out";
}

TEST(BookProject, RefusesWhatCannotBe) {
    const auto fault = [](const std::string& book) {
        const std::string text =
            R"({"wavelens": "project", "version": 4, "steps": [], "source": {"path": "a"}, "book": {)" + book + "}}";
        return error_of<FileError>([&] { parse_project(text, "/nowhere/p.wavelens"); });
    };
    EXPECT_THAT(fault(R"("files": ["b"])"), HasSubstr("must be a page of its book"));
    EXPECT_THAT(fault(R"("files": ["a", "b"], "order": "1-2000000000")"), HasSubstr("the book has 2"));
    EXPECT_THAT(fault(R"("files": ["a", "b"], "order": "2 2b")"), HasSubstr("2b is given twice"));
    EXPECT_THAT(fault(R"("files": ["a", "b"], "dropped": "1c")"), HasSubstr("a page is a number from 1"));
    EXPECT_THAT(fault(R"("files": ["a", "b"], "order": "2-1")"), HasSubstr("a run of pages"));
    EXPECT_THAT(fault(R"("files": ["a", {"path": "b", "pages": 20000}])"), HasSubstr("at most 20000 pages"));
}

TEST(BookOrder, IsWhatWasArrangedAndLosesNoPageWhenOthersAreDividedLater) {
    std::mt19937 random(7);
    for (int trial = 0; trial < 200; ++trial) {
        const int count = 1 + static_cast<int>(random() % 9);
        const auto parts = [bits = random()](int number) { return 1 + static_cast<int>(bits >> number & 1); };
        Book book{.files = {{"a", count}}};
        std::vector<PageId> pages = arranged_pages(book, parts);
        std::ranges::shuffle(pages, random);
        arrange_pages(book, pages);
        book.order = parse_page_list(page_list_text(book.order), count);
        ASSERT_EQ(arranged_pages(book, parts), pages);
        const std::vector<PageId> halves = arranged_pages(book, [](int) { return 2; });
        EXPECT_EQ(std::set(halves.begin(), halves.end()).size(), 2 * count);

        set_dropped(book, pages.front(), true);
        for (const PageId page : pages) EXPECT_EQ(is_dropped(book, page), page == pages.front());
        set_dropped(book, pages.front(), false);
        EXPECT_TRUE(book.dropped.empty());
    }
}

TEST(BookOrder, PutsAPageThatItLacksAfterTheOneBefore) {
    const Book book{.files = {{"a", 5}}, .order = {4, 2}};
    EXPECT_EQ(page_list_text(kept_pages(book, true)), "1 4-5 2-3");
}

TEST(OneSize, IsMeasuredOnPaper) {
    const std::vector<PageExtent> pages = {{{100, 300}, {100, 100}}, {{400, 400}, {200, 200}}};
    EXPECT_THAT(common_sizes(pages), ElementsAre(PagePadding{{200, 300}, 50}, PagePadding{{400, 600}}));
    const PerAxis dpi{100, 100};
    const std::vector<PageExtent> with_plate = {
        {{200, 300}, dpi}, {{190, 280}, dpi}, {{180, 290}, dpi}, {{210, 50}, dpi}, {{280, 170}, dpi}};
    EXPECT_EQ(common_sizes(with_plate).front().size, (Size{210, 300}));
    EXPECT_EQ(common_sizes(with_plate).back().size, (Size{300, 210}));
}

TEST(OneSize, LeavesAShortPageWhereItLayOnItsSheet) {
    // Cut from sheets of 500×800.
    const auto cut = [](Rect box) {
        return PageExtent{box.size(),
                          {100, 100},
                          SheetEdges{-1.0 * box.x / box.width, -1.0 * box.y / box.height, (500.0 - box.x) / box.width,
                                     (800.0 - box.y) / box.height}};
    };
    const std::vector pages = {cut({40, 50, 400, 700}),  cut({60, 56, 390, 680}),  cut({60, 44, 400, 90}),
                               cut({40, 300, 400, 450}), cut({300, 200, 120, 60}), cut({230, 770, 40, 20})};
    const std::vector<Point> places = {{0, 0}, {5, 0}, {0, 0}, {0, 244}, {250, 144}, {180, 680}};
    const std::vector<PagePadding> paddings = common_sizes(pages);
    for (std::size_t page = 0; page < pages.size(); ++page) {
        EXPECT_EQ(paddings[page].size, (Size{400, 700})) << page;
        EXPECT_NEAR(paddings[page].left, places[page].x, 1) << page;
        EXPECT_NEAR(paddings[page].top, places[page].y, 1) << page;
    }
}

TEST(OneSize, PadsWithWhiteAndMovesNoPixelOtherwise) {
    const auto expect_padded = [](const Image& page, const Image& padded) {
        const int left = (padded.size().width - page.size().width) / 2;
        for (int y = 0; y < padded.size().height; ++y) {
            for (int x = 0; x < padded.size().width; ++x) {
                const bool on_page = y >= 1 && y <= page.size().height && x >= left && x < left + page.size().width;
                for (int channel = 0; channel < page.format().channels; ++channel)
                    ASSERT_EQ(padded.sample(x, y, channel),
                              on_page ? page.sample(x - left, y - 1, channel) : page.format().white());
            }
        }
    };
    for (const int width : kAwkwardWidths) {
        const PagePadding size{{width + 2 * (width % 37) + 1, 5}, width % 37, 1};
        const Image image = noise_image({width, 3}, {.type = SampleType::U16, .channels = 3}, width);
        expect_padded(image, std::get<Image>(padded_page(image, size)));
        for (const int depth : kBitmapDepths) {
            for (const Foreground foreground : {Foreground::Dark, Foreground::Light}) {
                const Bitmap bits = random_bitmap({{width, 3}, depth}, width);
                const Bitmap page = bitmap_of(
                    bits.layout(), [&](int x, int y) { return bits.pixel(x, y); }, foreground);
                expect_padded(page.to_grey(), std::get<Bitmap>(padded_page(page, size)).to_grey());
            }
        }
    }
}

}  // namespace
}  // namespace wavelens
