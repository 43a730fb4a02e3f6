#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/usercode/reading/outline.hpp"

// The translator's two halves: the program, which gathers definitions, and a scope, which translates statements.
namespace wavelens {

using TokenList = std::vector<Token>;
/// By the parameter's name, already translated.
using TemplateArguments = std::map<std::string, TokenList>;

/// What the host would have supplied by name, as a parameter.
struct HostSupplied {
    TokenList parameter;
    /// "constant", "global" or "local"; empty for a plain value.
    std::string space;
    /// Whether it stands for a variable, and is a pointer to that.
    bool is_reference = false;
};

struct FunctionInstance {
    std::string symbol;
    /// By name. A caller passes them on.
    std::map<std::string, HostSupplied> supplied;
    /// False while its body is being translated.
    bool is_whole = false;
};

class CudaProgram {
public:
    explicit CudaProgram(const SourceOutline& outline);

    /// `spaces` has each parameter's address space, and is empty for a kernel.
    const FunctionInstance& function(const Definition& definition, const std::vector<std::string>& spaces,
                                     const TemplateArguments& arguments, const Token& use);
    /// Writes out a type or a constant, unless that has been done.
    void require(const Definition& definition);
    /// Empty for a variable that has its values.
    std::optional<HostSupplied> supplied_by_host(const Definition& variable, const std::string& name);
    /// Whether that vector has become a struct, which renamed() names.
    bool is_packed(const std::string& type) const { return packed_.contains(type); }
    Tokens finish();

    /// Throws SourceFault where the nesting, or all the work so far, is beyond any real kernel's.
    void enter(const Token& at, int tokens);
    void leave() { --depth_; }

    const SourceOutline& source;

private:
    void require_record(const Definition& definition, int brace);
    void check_operators() const;
    bool is_one_block(const Definition& kernel) const;

    TokenList output_;
    std::set<std::string> packed_;
    std::set<const Definition*> written_;
    std::map<std::pair<const Definition*, std::string>, FunctionInstance> instances_;
    std::map<std::string, int> symbols_;
    int depth_ = 0;
    std::int64_t work_ = 0;
};

class CudaScope {
public:
    /// With `one_block`, the kernel's one block is the whole launch, which can be larger than any work-group.
    explicit CudaScope(CudaProgram& program, TemplateArguments arguments = {}, bool one_block = false);

    /// Expressions, or a declaration that needs no address space.
    TokenList phrase(TokenSpan span);
    TokenList parameter(TokenSpan span, const std::string& space, bool of_kernel);
    TokenList body(TokenSpan span, bool of_kernel);
    /// One name of a declaration, without its initialiser.
    TokenList declared(TokenSpan specifiers, const Declarator& declarator, const std::string& space);

    std::map<std::string, HostSupplied> supplied;

private:
    struct Variable {
        /// Of what it points to, or of where it lies. Empty for private.
        std::string space;
        TokenSpan specifiers;
        bool is_memory = false;
        /// Whether it has become a pointer.
        bool is_reference = false;
    };

    /// Each adds the translation of what starts at `at` to `out`, and returns one past that.
    int statement(TokenSpan span, TokenList& out);
    int word(TokenSpan span, TokenList& out);
    void fill_braces(TokenSpan specifiers, TokenSpan braces, TokenList& text) const;
    int cast(TokenSpan span, TokenList& out);
    int position(int at, TokenList& out) const;
    int construction(TokenSpan type, int brackets, TokenList& out);
    int call(int at, TokenList& out);
    int own_name(int at, TokenList& out);
    void declaration(TokenSpan span, bool splits, TokenList& out);
    bool starts_declaration(int at) const;

    /// The address space of the first pointer, array or reference that the span names.
    std::string space_of(TokenSpan span);
    std::string space_assigned_to(int name);
    TemplateArguments template_arguments(const Definition& function, TokenSpan given,
                                         const std::vector<TokenSpan>& values);

    CudaProgram& program_;
    const SourceOutline& source_;
    const Tokens& tokens_;
    TemplateArguments arguments_;
    bool one_block_;
    std::map<std::string, Variable> variables_;
    /// Handles of cooperative groups, which stand for the block.
    std::set<std::string> blocks_;
    TokenSpan body_;
    bool in_kernel_ = false;
    /// __shared__ arrays of inner blocks, which OpenCL wants in the kernel's outermost.
    TokenList hoisted_;
};

/// Adds the tokens of `text`, at the place of `at`.
void append(TokenList& out, std::string_view text, const Token& at);
inline void append(TokenList& out, const TokenList& more) { out.insert(out.end(), more.begin(), more.end()); }

[[noreturn]] void refuse_to_translate(const Token& at, const std::string& what, const std::string& advice);

/// The T of `typename T = float`.
const Token& template_parameter_name(const Tokens& tokens, TokenSpan parameter);

}  // namespace wavelens
