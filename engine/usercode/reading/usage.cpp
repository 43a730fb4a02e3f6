#include "engine/usercode/reading/usage.hpp"

#include <algorithm>
#include <utility>

#include "engine/usercode/reading/preprocessor.hpp"
#include "engine/usercode/reading/symbolic.hpp"

namespace wavelens {
namespace {

/// Of calls within calls, and of all that nests.
constexpr int kDeepestCall = 6;
constexpr int kDeepestPhrase = 200;
/// Tokens that are read in all, with a function's counted at each call.
constexpr int kMostTokensRead = 300'000;

class UsageReader {
public:
    UsageReader(const SourceOutline& outline, IdOptions options)
        : outline_(outline), tokens_(outline.tokens()), machine_(usage_, options) {}

    bool has_split_wrongly() const { return machine_.has_split_wrongly(); }

    KernelUsage read(const Definition& kernel, const KnownArguments& factors) {
        for (const Definition& definition : outline_.definitions()) {
            if (definition.type == Definition::Type::Variable) statement(definition.whole);
        }
        constants_ = std::exchange(variables_, {});
        // Only numbers count, since the usage starts anew.
        std::erase_if(constants_, [](const auto& constant) {
            const Symbolic& value = constant.second;
            return !value.x.constant() || !value.second().constant() || value.memory >= 0 || value.origin >= 0;
        });
        usage_ = {.arguments = static_cast<int>(kernel.parameters.size()), .factors = factors};
        usage_.memories.resize(usage_.arguments);
        for (int index = 0; index < usage_.arguments; ++index)
            take_argument(index, kernel.parameters[index], kernel.body);
        block(kernel.body);
        return std::move(usage_);
    }

private:
    /// Counts how deep the reader is. Where that or the work is too much, the rest goes unread.
    class Nesting {
    public:
        explicit Nesting(UsageReader& reader) : reader_(reader) { ++reader_.depth_; }
        ~Nesting() { --reader_.depth_; }
        bool is_too_much() const { return reader_.depth_ > kDeepestPhrase || ++reader_.tokens_read_ > kMostTokensRead; }

    private:
        UsageReader& reader_;
    };

    void take_argument(int index, TokenSpan parameter, TokenSpan body) {
        const Declaration declared = outline_.declaration(parameter);
        MemoryUse& memory = usage_.memories[index];
        memory.element = outline_.element_type(declared.specifiers);
        usage_.blue_first |= memory.element && memory.element->blue_first;
        memory.is_write_only_image = tokens_.mentions(parameter, {"write_only", "__write_only"});
        if (declared.declarators.empty()) return;
        const Declarator& declarator = declared.declarators.front();
        const std::string& name = tokens_[declarator.name].text;
        memory.is_mentioned = tokens_.mentions(body, {name});
        Symbolic value{.x = Quantity::argument(index), .is_real = memory.element && is_real(memory.element->scalar)};
        if (memory.element && memory.element->lanes > 1) value.y = Quantity{Quantity::Type::Argument, 2 * index + 1};
        if (declarator.is_memory() || tokens_.mentions(parameter, {"image2d_t"})) value = pointer_to(index, declarator);
        variables_[name] = value;
    }

    Symbolic pointer_to(int memory, const Declarator& declarator) {
        Symbolic pointer{.x = 0, .memory = memory, .strides = {1}};
        for (int side = int(declarator.sides.size()) - 1; side >= (declarator.stars > 0 ? 0 : 1); --side)
            pointer.strides.insert(pointer.strides.begin(),
                                   pointer.strides.front() * value_of(declarator.sides[side]).x);
        return pointer;
    }

    void block(TokenSpan span) {
        const std::size_t outer = machine_.limits.size();
        while (!span.empty()) span.first = statement(span);
        machine_.limits.resize(outer);
    }

    int statement_under(const std::vector<Comparison>& limits, TokenSpan span) {
        const std::size_t outer = machine_.limits.size();
        machine_.assume(limits);
        const int end = statement(span);
        machine_.limits.resize(outer);
        return end;
    }

    /// An `if` with any `else`, a loop or a switch.
    int controlled_statement(TokenSpan span) {
        const Token& word = tokens_[span.first];
        const TokenSpan head = tokens_.inside(span.first + 1);
        const Symbolic test = word == "for" ? loop_head(head) : value_of(head);
        const int body = head.end + 1;
        const int end = statement_under(test.if_true, {body, span.end});
        if (word != "if") return end;
        if (end < span.end && tokens_[end] == "else") return statement_under(test.if_false, {end + 1, span.end});
        if (tokens_[tokens_[body] == "{" ? body + 1 : body] == "return") machine_.assume(test.if_false);
        return end;
    }

    /// Reads the span's first statement, and returns one past it.
    int statement(TokenSpan span) {
        const Nesting nesting(*this);
        if (span.empty() || nesting.is_too_much()) return span.end;
        const int at = span.first;
        const Token& word = tokens_[at];
        if (word == "{") {
            const TokenSpan inside = tokens_.inside(at);
            block(inside);
            return inside.end + 1;
        }
        if (word.is_one_of({"else", "do", ";"})) return at + 1;
        if (word.is_one_of({"case", "default"})) return tokens_.find(span, {":"}) + 1;
        if (word.is_one_of({"if", "while", "switch", "for"}) && tokens_[at + 1] == "(")
            return controlled_statement(span);
        const int end = tokens_.find(span, {";"});
        if (word == "return") {
            const Symbolic value = value_of({at + 1, end});
            if (!returned_ || !returned_->x.moves()) returned_ = value;
        } else if (outline_.starts_type(word) || (word.is_name() && tokens_[at + 1].is_name())) {
            declare(outline_.declaration({at, end}));
        } else {
            value_of({at, end});
        }
        return end + 1;
    }

    void declare(const Declaration& declared) {
        const std::optional<ElementType> type = outline_.element_type(declared.specifiers);
        for (const Declarator& declarator : declared.declarators) {
            Symbolic value = declarator.initialiser.empty() ? Symbolic() : value_of(declarator.initialiser);
            if (declarator.stars == 0 && !declarator.sides.empty()) {
                value = {};
                if (tokens_.mentions(declared.specifiers, {"local", "__local"})) {
                    value = pointer_to(static_cast<int>(usage_.memories.size()), declarator);
                    const Formula length = value.strides.front() * value_of(declarator.sides.front()).x;
                    usage_.memories.push_back({.element = type, .length = length.constant().value_or(0)});
                }
            } else if (value.is_pointer() && declarator.stars > 0 && declarator.sides.empty()) {
                value = machine_.cast(value, type);
            } else if (type) {
                value.is_real = is_real(type->scalar);
            }
            note_colour(tokens_[declarator.name].text, value);
            variables_[tokens_[declarator.name].text] = value;
        }
    }

    void note_colour(const std::string& variable, const Symbolic& value) {
        usage_.blue_first |= value.origin >= 0 && value.part == 2 && is_named_red(variable);
    }

    /// A variable that starts at an id stays that id. Any other gets a counter added. Returns the loop's test.
    Symbolic loop_head(TokenSpan head) {
        const int start_end = tokens_.find(head, {";"});
        const int test_end = tokens_.find({start_end + 1, head.end}, {";"});
        if (tokens_[head.first + 1] == "=") variables_[tokens_[head.first].text] = {};
        statement({head.first, start_end});
        const Quantity counter{Quantity::Type::Counter, static_cast<int>(usage_.loops.size())};
        usage_.loops.emplace_back();
        for (const TokenSpan change : tokens_.list({test_end + 1, head.end})) {
            const bool is_prefix = !tokens_[change.first].is_name();
            const auto variable = variables_.find(tokens_[change.first + (is_prefix ? 1 : 0)].text);
            if (variable == variables_.end()) continue;
            Symbolic& value = variable->second;
            const Token& sign = tokens_[change.first + (is_prefix ? 0 : 1)];
            const Formula step = sign == "++" ? 1 : sign == "+=" ? value_of({change.first + 2, change.end}).x : 0;
            const bool leads = change.first == test_end + 1;
            if (value.x.has(Quantity::Type::LocalId) && leads && step != 1) {
                usage_.strides = true;
                continue;
            }
            if (leads) usage_.loops[counter.number].step = step.constant().value_or(0);
            value.x = value.x + Formula(counter) * (leads || step == 0 ? 1 : step);
        }
        const std::size_t earlier = usage_.comparisons.size();
        Symbolic condition = value_of({start_end + 1, test_end});
        if (usage_.comparisons.size() == earlier || usage_.loops[counter.number].step <= 0) return condition;
        const Comparison& test = usage_.comparisons[earlier];
        const Formula range = test.bound - (test.value - counter);
        if (!range.moves()) usage_.loops[counter.number].range = range;
        return condition;
    }

    /// Of an expression, or of the last of several.
    Symbolic value_of(TokenSpan span) {
        Symbolic value;
        const TokenSpan outer = rest_;
        for (const TokenSpan piece : tokens_.list(span)) {
            rest_ = piece;
            value = machine_.read(assignment());
        }
        rest_ = outer;
        return value;
    }

    const Token& next() const { return tokens_[rest_.empty() ? -1 : rest_.first]; }

    bool take(std::string_view sign) {
        if (next() != sign) return false;
        ++rest_.first;
        return true;
    }

    TokenSpan take_brackets() {
        const TokenSpan inside = tokens_.inside(rest_.first);
        rest_.first = inside.end + 1;
        return inside;
    }

    void assign(const Symbolic& target, const Symbolic& value) {
        if (target.is_element) return machine_.write(target, value);
        note_colour(target.variable, value);
        const auto variable = variables_.find(target.variable);
        // `if (x < 0) x = 0;` leaves x a coordinate.
        if (variable == variables_.end() || (target.x.moves() && !value.x.moves() && !value.is_pointer())) return;
        Symbolic& held = variable->second;
        if (target.lane < 0) held = value;
        if (target.lane == 0) held = {value.x, held.second()};
        if (target.lane == 1) held.y = value.x;
    }

    Symbolic assignment() {
        const Nesting nesting(*this);
        if (nesting.is_too_much()) return {};
        Symbolic left = binary(1);
        if (take("?")) {
            const std::size_t outer = machine_.limits.size();
            machine_.assume(machine_.read(left).if_true);
            Symbolic first = machine_.read(assignment());
            machine_.limits.resize(outer);
            take(":");
            Symbolic second = machine_.read(assignment());
            if (first.is_pointer() || first.x.moves()) return first;
            return second.x.moves() ? second : Symbolic();
        }
        const std::string sign = next().text;
        if (!sign.ends_with('=') || !take(sign)) return left;
        Symbolic value = machine_.read(assignment());
        usage_.strides |= sign == "+=" && left.x.has(Quantity::Type::LocalId) &&
                          value.x.has(Quantity::Type::GroupCount) && !left.is_element && !value.x.moves();
        if (sign != "=") value = machine_.combine(machine_.read(left, true), sign.substr(0, sign.size() - 1), value);
        assign(left, value);
        return value;
    }

    Symbolic binary(int least) {
        Symbolic left = unary();
        while (precedence_of(next()) >= least) {
            const Token& sign = tokens_[rest_.first++];
            left = machine_.read(left);
            const std::size_t outer = machine_.limits.size();
            if (sign.is_one_of({"&&", "||"})) machine_.assume(sign == "&&" ? left.if_true : left.if_false);
            const Symbolic right = machine_.read(binary(precedence_of(sign) + 1));
            machine_.limits.resize(outer);
            left = machine_.combine(left, sign.text, right);
        }
        return left;
    }

    /// ++ and --, which a loop may repeat any number of times.
    Symbolic stepped(const Symbolic& target) {
        Symbolic value = machine_.read(target, true);
        if (!value.x.moves()) value.x = value.x + Quantity();
        assign(target, value);
        return value;
    }

    Symbolic unary() {
        const Nesting nesting(*this);
        if (rest_.empty() || nesting.is_too_much()) {
            rest_.first = rest_.end;
            return {};
        }
        if (take("++") || take("--")) return stepped(unary());
        if (take("+")) return unary();
        if (take("-")) return machine_.combine({0}, "-", machine_.read(unary()));
        if (take("!")) {
            const Symbolic value = machine_.read(unary());
            return {.x = value.x.opaque(), .if_true = value.if_false, .if_false = value.if_true};
        }
        if (take("~")) {
            const Symbolic value = machine_.read(unary());
            return value.x.constant() ? Symbolic{value.x * -1 - 1} : machine_.combine(value, "^", {});
        }
        if (take("*")) return subscripted(machine_.read(unary()), 0);
        if (take("&")) {
            Symbolic address = unary();
            if (address.memory < 0) assign(address, {Quantity{Quantity::Type::Varying}});
            address.is_element = false;
            return address;
        }
        if (next() == "(" && outline_.starts_type(tokens_[rest_.first + 1])) return cast(take_brackets());
        return postfix(primary());
    }

    Symbolic cast(TokenSpan type_name) {
        const std::optional<ElementType> type = outline_.element_type(outline_.declaration(type_name).specifiers);
        const bool to_pointer = tokens_.mentions(type_name, {"*"});
        if (type && type->lanes > 1 && !to_pointer && next().is_one_of({"(", "{"}))
            return postfix(vector_of(take_brackets()));
        Symbolic value = machine_.read(unary());
        if (value.is_pointer()) return machine_.cast(value, type);
        value.is_real = type && is_real(type->scalar);
        value.holds_bytes &= !type || type->bytes() > 2;
        return value;
    }

    Symbolic vector_of(TokenSpan span) {
        std::vector<Symbolic> lanes = values_of(span);
        if (lanes.empty()) return {};
        if (!lanes[0].y) lanes[0].y = lanes[lanes.size() > 1 ? 1 : 0].x;
        return lanes[0];
    }

    std::vector<Symbolic> values_of(TokenSpan span) {
        std::vector<Symbolic> values;
        for (const TokenSpan piece : tokens_.list(span)) values.push_back(value_of(piece));
        return values;
    }

    Symbolic primary() {
        if (next() == "{") return vector_of(take_brackets());
        if (next() == "(") {
            // Not by value_of(), since `(*p) = 1` assigns.
            const TokenSpan inside = take_brackets();
            const TokenSpan outer = std::exchange(rest_, inside);
            Symbolic value = assignment();
            while (take(",")) value = assignment();
            rest_ = outer;
            return value;
        }
        const Token& token = tokens_[rest_.first++];
        if (const auto number = literal_value(token)) {
            usage_.has_255 |= *number == 255;
            return {.x = *number, .is_real = is_real_literal(token)};
        }
        if (token == "sizeof" && next() == "(") {
            const std::optional<ElementType> type = outline_.element_type(take_brackets());
            return type ? Symbolic{type->bytes()} : Symbolic();
        }
        if (token.is_name() && next() == "(") return call(token.text, values_of(take_brackets()));
        if (const auto variable = variables_.find(token.text); variable != variables_.end()) {
            Symbolic value = variable->second;
            value.variable = token.text;
            value.lane = -1;
            return value;
        }
        return constants_.contains(token.text) ? constants_.at(token.text) : Symbolic();
    }

    static Symbolic subscripted(const Symbolic& base, const Formula& index) {
        return base.is_pointer() ? SymbolicMachine::element_at(base, index) : Symbolic{base.x.opaque(index)};
    }

    Symbolic postfix(Symbolic value) {
        for (;;) {
            if (next() == "[") {
                const Formula index = value_of(take_brackets()).x;
                if (!value.is_element) value = subscripted(value, index);
            } else if (take("++") || take("--")) {
                value = stepped(value);
            } else if (next().is_one_of({".", "->"})) {
                if (tokens_[rest_.first++] == "->") value = subscripted(value, 0);
                const Token& member = tokens_[rest_.first++];
                if (member.is_one_of({"z", "s2"})) value.part = 2;
                if (value.is_element || member == "xy") continue;
                value.lane = member.is_one_of({"x", "s0"}) ? 0 : member.is_one_of({"y", "s1"}) ? 1 : 2;
                value.x = value.lane == 0 ? value.x : value.lane == 1 ? value.second() : value.x.opaque();
                value.y.reset();
            } else {
                return value;
            }
        }
    }

    Symbolic call(const std::string& name, const std::vector<Symbolic>& arguments) {
        const std::vector<const Definition*> candidates = outline_.find(name);
        const auto function = std::ranges::find_if(candidates, [&](const Definition* each) {
            return each->type == Definition::Type::Function && each->parameters.size() == arguments.size();
        });
        if (function == candidates.end() || calls_ == kDeepestCall) return machine_.call(name, arguments);
        tokens_read_ += (*function)->whole.end - (*function)->whole.first;
        std::map<std::string, Symbolic> variables;
        for (std::size_t index = 0; index < arguments.size(); ++index) {
            for (const Declarator& declarator : outline_.declaration((*function)->parameters[index]).declarators)
                variables[tokens_[declarator.name].text] = arguments[index];
        }
        std::swap(variables, variables_);
        const std::optional<Symbolic> outer = std::exchange(returned_, std::nullopt);
        ++calls_;
        block((*function)->body);
        --calls_;
        variables_ = std::move(variables);
        Symbolic result = std::exchange(returned_, outer).value_or(Symbolic());
        result.variable.clear();
        return result;
    }

    const SourceOutline& outline_;
    const Tokens& tokens_;
    KernelUsage usage_;
    SymbolicMachine machine_;
    std::map<std::string, Symbolic> constants_;
    /// Of the function that is being read. A name that is declared again replaces the former.
    std::map<std::string, Symbolic> variables_;
    std::optional<Symbolic> returned_;
    /// What is left of the expression that is being read.
    TokenSpan rest_;
    int calls_ = 0;
    int depth_ = 0;
    int tokens_read_ = 0;
};

/// Whether an index counts through one whole work-group after another, so that any shape of launch would do.
bool numbers_all_items(const KernelUsage& usage) {
    using enum Quantity::Type;
    return std::ranges::any_of(usage.memories, [](const MemoryUse& memory) {
        return std::ranges::any_of(memory.accesses, [](const MemoryAccess& access) {
            return access.index.has(LocalId) &&
                   access.index.coefficient({GroupId, 0}).coefficient({LocalSize, 0}).has({LocalSize, 1});
        });
    });
}

}  // namespace

bool MemoryUse::is_written() const { return std::ranges::any_of(accesses, &MemoryAccess::writes); }

int KernelUsage::dimensions() const {
    int count = 3;
    while (count > 0 && !asks_local_id[count - 1] && !asks_group_id[count - 1]) --count;
    return count;
}

KernelUsage read_usage(const SourceOutline& outline, const std::string& kernel, KnownArguments factors) {
    const Definition* function = outline.function(kernel);
    if (function == nullptr) return {};
    UsageReader reader(outline, {});
    KernelUsage first = reader.read(*function, {});
    std::erase_if(factors, [&](const auto& factor) {
        return std::ranges::any_of(first.comparisons, [&](const Comparison& comparison) {
            return comparison.is_test && comparison.value.has(&Quantity::is_id) &&
                   comparison.bound == Quantity::argument(factor.first);
        });
    });
    const IdOptions options{.splits_id = !reader.has_split_wrongly(),
                            .has_one_axis = !first.has_barrier && numbers_all_items(first)};
    if (factors.empty() && options.splits_id && !options.has_one_axis) return first;
    return UsageReader(outline, options).read(*function, factors);
}

}  // namespace wavelens
