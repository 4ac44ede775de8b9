#include "core/experiments/gemm/product_fields.hpp"

#include "core/model/number_lists.hpp"
#include "core/model/spreadsheet.hpp"
#include "core/model/text.hpp"

#include <fmt/core.h>

namespace gpuwb::gemm {
namespace {

/// Other names for a thing, with spaces between them.
template <class T>
struct Synonyms {
    T meaning;
    std::string_view words;
};

template <class T, std::size_t Count>
std::optional<T> meaning_of(const std::string& word, const std::array<Synonyms<T>, Count>& all) {
    for (const auto& [meaning, words] : all) {
        if (std::ranges::count(split(words, ' '), word) > 0) {
            return meaning;
        }
    }
    return std::nullopt;
}

std::uint64_t number_in(std::string_view text, char separator, std::uint64_t least, std::uint64_t most) {
    const std::uint64_t value = parse_count(ungrouped_number(text, separator));
    if (value < least || value > most) {
        throw InputError(fmt::format("'{}' is out of range; choose from {} to {}", text, least, most));
    }
    return value;
}

void set_sides(ListedProduct& product, std::string_view text, char separator) {
    std::string plain = lowercase(text);
    for (const std::string_view times : {"×", "*"}) {
        for (auto at = plain.find(times); at != std::string::npos; at = plain.find(times, at)) {
            plain.replace(at, times.size(), "x");
        }
    }
    const std::vector<std::string> sides = split(plain, 'x');
    if (sides.size() != 3 || std::ranges::count(sides, "") > 0) {
        throw InputError(fmt::format("'{}' is not a shape; write MxNxK, like 4096x512x1024{}", text,
                                     sides.size() == 4 ? ", and give the batch apart, as batch=8" : ""));
    }
    set_field(product, Field::m, sides[0], separator);
    set_field(product, Field::n, sides[1], separator);
    set_field(product, Field::k, sides[2], separator);
}

/// "torch.float16" is fp16.
std::string type_named(std::string_view text) {
    constexpr auto synonyms =
        std::to_array<Synonyms<ElementType>>({{ElementType::fp16, "float16 half f16"},
                                              {ElementType::fp32, "float32 float single f32"},
                                              {ElementType::bf16, "bfloat16"},
                                              {ElementType::fp64, "float64 double f64"},
                                              {ElementType::fp8, "e4m3 float8_e4m3fn"},
                                              {ElementType::int8, "i8"}});
    const auto type = meaning_of(split(lowercase(text), '.').back(), synonyms);
    return std::string(type ? name_of(*type) : text);
}

template <class E>
void set_choice(ListedProduct& product, ChoiceKey<E> parameter, std::string_view text) {
    product.params[parameter.name] = Parameter{.choices = all_names<E>()}.parse(text);
}

void set_transposition(ListedProduct& product, std::size_t operand, std::string_view text) {
    constexpr auto synonyms = std::to_array<Synonyms<char>>({{'T', "t 1 true yes"}, {'N', "n 0 false no"}});
    const auto letter = meaning_of(lowercase(text), synonyms);
    if (!letter) {
        throw InputError(fmt::format("unknown value '{}'; choose from N, T", text));
    }
    std::string layout(name_of(key::layout.find(product.params).value_or(Layout::nn)));
    layout.at(operand) = *letter;
    product.params[key::layout.name] = layout;
}

/// On one line, with single spaces.
void add_name(ListedProduct& product, std::string text) {
    std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\r' || c == '\t'; }, ' ');
    std::vector<std::string> words = split(product.name + " " + printable(text), ' ');
    std::erase(words, "");
    product.name = join(words, " ");
}

} // namespace

std::optional<Field> field_named(std::string_view title) {
    constexpr auto synonyms = std::to_array<Synonyms<Field>>(
        {{Field::shape, "shapes mxnxk mnk"},
         {Field::name,
          "names layer layername op opname operation operator module label phase stage description"},
         {Field::calls,
          "count callcount numcalls ncalls numberofcalls ofcalls noofcalls repeats repetitions occurrences"},
         {Field::batch, "batches batchcount batchsize"},
         {Field::type, "dtype datatype precision"},
         {Field::accumulator, "sums"},
         {Field::transpose_a, "at transposea"},
         {Field::transpose_b, "bt transposeb"}});
    if (title.find_first_of("0123456789") == 0) {
        return std::nullopt;
    }
    // What follows a bracket only explains the title.
    std::string word = lowercase(title.substr(0, title.find_first_of("([")));
    for (auto at = word.find("×"); at != std::string::npos; at = word.find("×")) {
        word.erase(at, std::string_view("×").size());
    }
    if (word.starts_with("calls")) { // as in "Calls per token"
        return Field::calls;
    }
    std::erase_if(word,
                  [](char c) { return std::string_view(" _-.:#*\r\n").find(c) != std::string_view::npos; });
    const auto own = from_name<Field>(word);
    return own ? own : meaning_of(word, synonyms);
}

void set_field(ListedProduct& product, Field field, std::string_view text, char separator) {
    switch (field) {
    case Field::shape:
        return set_sides(product, text, separator);
    case Field::m:
    case Field::n:
    case Field::k:
        product.params[std::string(name_of(field))] = number_in(text, separator, 1, largest_side);
        return;
    case Field::name:
        return add_name(product, std::string(text));
    case Field::calls:
        refuse_if_maybe_fraction(text, separator); // an average count of calls is no rarity
        product.calls = number_in(text, separator, 0, most_calls);
        return;
    case Field::batch:
        product.params[key::batch.name] = number_in(text, separator, 1, GemmShape::most_batch);
        return;
    case Field::type:
        return set_choice(product, key::type, type_named(text));
    case Field::accumulator:
        return set_choice(product, key::accumulator, type_named(text));
    case Field::layout:
        return set_choice(product, key::layout, text);
    case Field::order:
        return set_choice(product, key::order, text);
    case Field::transpose_a:
    case Field::transpose_b:
        return set_transposition(product, field == Field::transpose_a ? 0 : 1, text);
    }
}

} // namespace gpuwb::gemm
