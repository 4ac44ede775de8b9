#include "core/tracing/kernel_names.hpp"

#include "core/model/text.hpp"
#include "core/system/shared_library.hpp"

namespace gpuwb {
namespace {

constexpr std::size_t longest_name = 100;

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

bool is_name_character(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

struct Word {
    std::string_view text;
    int depth = 0;             ///< Within how many template argument lists it stands.
    bool is_namespace = false; ///< "::" follows.
};

/// Those outside any round or curly brackets.
std::vector<Word> words_of(std::string_view name) {
    std::vector<Word> words;
    int depth = 0;
    int hidden = 0;
    for (std::size_t i = 0; i < name.size(); ++i) {
        const char c = name[i];
        hidden += c == '(' || c == '{' ? 1 : c == ')' || c == '}' ? -1 : 0;
        depth += hidden != 0 ? 0 : c == '<' ? 1 : c == '>' ? -1 : 0;
        if (hidden == 0 && is_name_character(c)) {
            const auto end = static_cast<std::size_t>(
                std::find_if_not(name.begin() + i, name.end(), is_name_character) - name.begin());
            words.push_back({name.substr(i, end - i), depth, name.substr(end).starts_with("::")});
            i = end - 1;
        }
    }
    return words;
}

/// Not a number, a type of number, or one of the wrappers in which libraries pass their operations.
bool says_something(const Word& word) {
    constexpr auto plain = std::to_array<std::string_view>(
        {"array",         "Array",         "BFloat16",      "bool",     "char",          "const",
         "double",        "false",         "float",         "Half",     "int",           "long",
         "operator",      "short",         "signed",        "true",     "unsigned",      "void",
         "AUnaryFunctor", "BUnaryFunctor", "BinaryFunctor", "ReduceOp", "func_wrapper_t"});
    return word.depth > 0 && !word.is_namespace &&
           std::isalpha(static_cast<unsigned char>(word.text[0])) != 0 &&
           std::ranges::count(plain, word.text) == 0 && !word.text.starts_with("gpu_kernel_impl");
}

} // namespace

std::string short_kernel_name(const std::string& symbol) {
    std::string name = demangled(symbol);
    if (name != symbol) {
        const std::vector<Word> words = words_of(name);
        const auto own =
            std::find_if(words.rbegin(), words.rend(), [](const Word& word) { return word.depth == 0; });
        if (own != words.rend()) {
            const auto argument = std::find_if(own.base(), words.end(), says_something);
            name = std::string(own->text) +
                   (argument != words.end() ? "<" + std::string(argument->text) + ">" : "");
        }
    }
    return printable(name.size() > longest_name ? name.substr(0, longest_name - 3) + "..." : name);
}

GemmTraits gemm_traits_of(std::string_view symbol) {
    GemmTraits traits;
    // CLBlast's. It has quicker ones, with other names, for a matrix that needs no padding.
    traits.padding = symbol == "CopyPadMatrix" || symbol == "TransposePadMatrix";
    // Kernels for fp32 carry "align1" and an older generation's name even at their best.
    const bool uses_tensor_cores =
        contains_any(symbol, {"tensorop", "884gemm", "1688gemm", "16816gemm", "_tensor"});
    // CUTLASS 3 names its kernels in another way, and gives "align2" to some that are at their best.
    if (!contains(symbol, "gemm") || !uses_tensor_cores || contains(symbol, "cutlass3x")) {
        return traits;
    }
    // The number counts elements, of which 16 bytes is the most that a load takes.
    const bool has_doubles = contains_any(symbol, {"d884", "z884", "d1688", "z1688", "d16816", "c1688"});
    const bool has_halves = contains_any(symbol, {"_f16", "_fp16", "_bf16", "_h884", "_h16"});
    traits.unaligned =
        !has_doubles && ((contains(symbol, "_align1") && !contains(symbol, "_align16")) ||
                         contains(symbol, "_align2") || (has_halves && contains(symbol, "_align4")));
    // Libraries choose "wmma" kernels for thin products, which memory bounds on any card.
    if (has_halves && !contains(symbol, "wmma")) {
        traits.generation = contains_any(symbol, {"cutlass_70", "sm70_", "volta_"})    ? 70
                            : contains_any(symbol, {"cutlass_75", "sm75_", "turing_"}) ? 75
                            : contains_any(symbol, {"cutlass_80", "sm80_", "ampere_"}) ? 80
                                                                                       : 0;
    }
    return traits;
}

std::string_view framework_of(std::string_view symbol) {
    if (contains(symbol, "2at6native") || symbol.starts_with("triton_")) {
        return "pytorch";
    }
    if (symbol.starts_with("cupy_")) {
        return "cupy";
    }
    const bool from_xla =
        symbol.starts_with("wrapped_") || contains(symbol, "15stream_executor") ||
        ((symbol.starts_with("loop_") || symbol.starts_with("input_") || symbol.starts_with("gemm_")) &&
         contains(symbol, "_fusion"));
    return from_xla ? "jax" : "";
}

} // namespace gpuwb
