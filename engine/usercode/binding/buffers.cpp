// Which picture each buffer gets, and which is the result.
#include <algorithm>
#include <cmath>

#include "engine/base/text.hpp"
#include "engine/usercode/binding/draft.hpp"
#include "engine/usercode/reading/wording.hpp"

namespace wavelens {
namespace {

bool is_constant_memory(const BoundArgument& argument) {
    return argument.shown.type.starts_with("constant ") || argument.shown.type.starts_with("global const ");
}

/// Where the reader saw no access, only `const` and the name can tell.
bool is_written_by_kernel(const LaunchDraft& draft, int index) {
    const ArgumentNotes& noted = draft.notes[index];
    const BoundArgument& argument = draft.plan.arguments[index];
    if (argument.type == BoundArgument::Type::Image && noted.use.is_mentioned) return noted.use.is_write_only_image;
    if (is_constant_memory(argument)) return false;
    return noted.use.accesses.empty() ? noted.use.is_mentioned && noted.sense.subject == NameSense::Subject::Output
                                      : noted.use.is_written();
}

/// The order in which buffers take a, b and c: pictures before tables, and else as they stand.
int rank_as_input(const LaunchDraft& draft, int index) {
    const ArgumentNotes& noted = draft.notes[index];
    const bool is_table = noted.sense.subject == NameSense::Subject::Table;
    const bool is_walked = noted.reading.type == Indexing::Type::Pixels || noted.reading.type == Indexing::Type::Unused;
    if (noted.sense.subject == NameSense::Subject::Input) return 0;
    return (is_walked ? 1 : 3) + (is_table ? 1 : 0);
}

bool is_word_for_buffer(const std::string& word) {
    return word.size() == 1 || parse_number(word) || std::ranges::count(kLayoutWords, word, &LayoutWord::word) > 0 ||
           Token{word}.is_one_of({"result", "scratch", "normalized", "raw"});
}

/// Takes what `bind` says of a buffer. False if it names no source.
bool obey_binding(LaunchDraft& draft, int index) {
    BoundArgument& argument = draft.plan.arguments[index];
    const std::vector<std::string>& told = draft.notes[index].told;
    if (const auto word = std::ranges::find_if_not(told, is_word_for_buffer); word != told.end()) {
        std::string layouts;
        for (const LayoutWord& each : kLayoutWords) layouts += fmt::format(" {}", each.word);
        draft.reject_binding(index, fmt::format("cannot be bound to \"{}\"", *word),
                             "Say an input's letter, result, scratch, or a table's numbers. A layout may follow:" +
                                 layouts + ". So may normalized or raw.");
    }
    for (const std::string& word : told) {
        const auto input = std::ranges::find(draft.call.inputs, word, &CodeInput::name);
        if (const std::optional<double> number = parse_number(word)) {
            argument.numbers.push_back(*number);
        } else if (input != draft.call.inputs.end()) {
            argument.input = &*input;
        } else if (word.size() == 1) {
            draft.reject_binding(index, "has no input",
                                 worded(fmt::format("Give the step the picture: {}=FILE.", word),
                                        fmt::format("Choose the picture as Input {}.", word)));
            return true;
        } else if (word == "result") {
            draft.plan.result = index;
        }
    }
    return argument.input != nullptr || !argument.numbers.empty() || draft.is_told(index, "scratch");
}

void ask_for_input(LaunchDraft& draft, int index, char letter) {
    const std::string& name = draft.plan.arguments[index].shown.name;
    const ArgumentNotes& noted = draft.notes[index];
    if (noted.is_rejected) return;
    const std::string or_else =
        noted.is_written                  ? worded(fmt::format(" To start it at 0: bind=\"{}=result scratch\".", name),
                                                   " To start it at 0, type \"result scratch\" in its field.")
        : rank_as_input(draft, index) > 2 ? worded(fmt::format(" Or list its numbers: bind=\"{}=1 2 1\".", name),
                                                   " Or type its numbers in its field: 1 2 1.")
                                          : worded(fmt::format(" Or use the same one: bind={}=a.", name),
                                                   " To use the same one, choose a in its field.");
    draft.ask_for(index, "has no input",
                  worded(fmt::format("Give the step another picture: {}=FILE.{}", letter, or_else),
                         fmt::format("Choose another picture as Input {}.{}", letter, or_else)));
}

/// The buffers that are named for red, green and blue, in that order. Empty unless there is one for each.
std::vector<int> colour_buffers(const LaunchDraft& draft, std::vector<int> buffers) {
    const auto colour = [&](int index) { return draft.notes[index].sense.colour; };
    std::erase_if(buffers, [&](int index) {
        return colour(index) < 0 || !draft.notes[index].told.empty() || draft.plan.arguments[index].element.lanes > 1;
    });
    std::ranges::sort(buffers, {}, colour);
    return std::ranges::equal(buffers, std::array{0, 1, 2}, {}, colour) ? buffers : std::vector<int>();
}

/// Unless the step gives a picture for each, a's colours go to them.
void hand_out_colours(LaunchDraft& draft, std::vector<int>& readers, std::vector<int>& updaters) {
    std::vector<int> reading = readers;
    std::ranges::copy_if(updaters, std::back_inserter(reading), [&](int index) {
        return draft.notes[index].use.reads_first || draft.notes[index].use.accumulates;
    });
    for (const int index : draft.call.inputs.size() < 3 ? colour_buffers(draft, reading) : std::vector<int>()) {
        draft.plan.arguments[index].input = &draft.call.inputs.front();
        draft.plan.arguments[index].colour = draft.notes[index].sense.colour;
        std::erase(readers, index);
        std::erase(updaters, index);
    }
}

void hand_out_inputs(LaunchDraft& draft, std::vector<int> readers, const std::vector<int>& updaters) {
    std::vector<const CodeInput*> left;
    for (const CodeInput& input : draft.call.inputs) {
        if (std::ranges::count(draft.plan.arguments, &input, &BoundArgument::input) == 0) left.push_back(&input);
    }
    // One that is read and written takes a picture if it must, or if one is over. Otherwise it starts at 0.
    for (const int index : updaters) {
        const ArgumentNotes& noted = draft.notes[index];
        const bool is_picture = noted.writing.type == Indexing::Type::Pixels;
        const bool needs = noted.use.reads_first && is_picture && noted.sense.subject != NameSense::Subject::Output;
        const bool can_use = is_picture && (noted.use.reads_first || noted.use.accumulates);
        if (needs || (can_use && readers.size() < left.size())) readers.push_back(index);
    }
    const auto name_of_argument = [&](int index) { return lower_case(draft.plan.arguments[index].shown.name); };
    // Names that differ only at their ends are in order: B and A, src2 and src1.
    const auto stem = [&](int index) { return name_of_argument(index).substr(0, name_of_argument(index).size() - 1); };
    const std::vector<int> as_written = readers;
    std::ranges::sort(readers, {}, [&](int index) {
        const int rank = rank_as_input(draft, index);
        const int first = rank <= 1 ? *std::ranges::find(as_written, stem(index), stem) : index;
        return std::tuple(rank, first, name_of_argument(index));
    });
    char missing = draft.call.inputs.empty() ? 'a' : char(draft.call.inputs.back().name[0] + 1);
    for (std::size_t turn = 0; turn < readers.size(); ++turn) {
        if (turn < left.size()) {
            draft.plan.arguments[readers[turn]].input = left[turn];
        } else {
            ask_for_input(draft, readers[turn], missing++);
        }
    }
}

void choose_result(LaunchDraft& draft) {
    std::vector<int> written;
    for (int index = 0; index < draft.count(); ++index) {
        if (draft.notes[index].is_written && !draft.is_told(index, "scratch")) written.push_back(index);
    }
    if (draft.plan.result < 0 && written.empty()) {
        draft.refuse(draft.call.name + " writes to none of its arguments",
                     "Assign to the output. If it is written in a way that was not seen, " +
                         worded("name it: bind=NAME=result.", "choose result in its field."));
    }
    const auto merit = [&](int index) {
        const ArgumentNotes& noted = draft.notes[index];
        return std::pair(noted.sense.subject == NameSense::Subject::Output,
                         noted.writing.type == Indexing::Type::Pixels);
    };
    if (const std::vector<int> colours = colour_buffers(draft, written); draft.plan.result < 0 && !colours.empty()) {
        draft.plan.result = colours.front();
        draft.plan.further_colours = {colours[1], colours[2]};
        for (const int index : colours) draft.plan.arguments[index].colour = draft.notes[index].sense.colour;
    }
    if (draft.plan.result < 0) draft.plan.result = *std::ranges::max_element(written, {}, merit);
    draft.notes[draft.plan.result].is_written = true;
}

}  // namespace

void assign_buffers(LaunchDraft& draft) {
    std::vector<int> readers;
    std::vector<int> updaters;
    for (int index = 0; index < draft.count(); ++index) {
        ArgumentNotes& noted = draft.notes[index];
        if (!draft.plan.arguments[index].is_memory()) continue;
        noted.is_written = is_written_by_kernel(draft, index) || draft.is_told(index, "result");
        if (obey_binding(draft, index) || !noted.use.is_mentioned) continue;
        (noted.is_written ? updaters : readers).push_back(index);
    }
    hand_out_colours(draft, readers, updaters);
    hand_out_inputs(draft, readers, updaters);
    choose_result(draft);
    const ArgumentNotes& noted = draft.notes[draft.plan.result];
    BoundArgument& result = draft.plan.arguments[draft.plan.result];
    const bool builds_on_start =
        noted.use.accumulates || noted.use.reads_first || draft.is_told(draft.plan.result, "scratch");
    result.start = noted.use.takes_minimum                      ? BoundArgument::Start::Largest
                   : builds_on_start || result.input != nullptr ? BoundArgument::Start::Zero
                                                                : BoundArgument::Start::Marked;
    draft.plan.result_is_summary =
        result.input == nullptr && (noted.writing.type == Indexing::Type::Shared ||
                                    (noted.writing.type == Indexing::Type::ByValue && noted.use.accumulates));
}

}  // namespace wavelens
