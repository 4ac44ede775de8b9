#include "core/experiments/gemm/product_list.hpp"

#include "core/experiments/gemm/product_fields.hpp"
#include "core/model/spreadsheet.hpp"
#include "core/model/text.hpp"

#include <fmt/core.h>

namespace gpuwb::gemm {
namespace {

using Words = std::vector<std::string>;

/// Each product's words, with their quotes taken off.
std::vector<Words> words_of(std::string_view text) {
    std::vector<Words> products(1, Words(1));
    bool quoted = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (quoted && text.substr(i).starts_with("\"\"")) {
            products.back().back() += text[i++];
        } else if (c == '"') {
            quoted = !quoted;
        } else if (!quoted && (c == ',' || c == ';' || c == '\n' || c == '\r')) {
            products.emplace_back(1);
        } else if (!quoted && (c == ' ' || c == '\t')) {
            products.back().emplace_back();
        } else {
            products.back().back() += c;
        }
    }
    if (quoted) {
        throw InputError("a quote is opened and never closed");
    }
    for (Words& words : products) {
        std::erase(words, "");
    }
    std::erase(products, Words{});
    return products;
}

ListedProduct product_of(const Words& words) {
    const auto first_pair = std::ranges::find_if(
        words, [](const std::string& word) { return word.find('=') != std::string::npos; });
    const std::string shape = join({words.begin(), first_pair}, " ");
    if (lowercase(shape).ends_with(".csv")) {
        throw InputError(fmt::format("'{0}' is not a shape; to read a file, give --shapes {0}", shape));
    }
    ListedProduct product;
    set_field(product, Field::shape, first_pair == words.begin() ? words.front() : shape, ',');
    for (const std::string& word : std::span(first_pair, words.end())) {
        const auto equals = word.find('=');
        const auto field = field_named(word.substr(0, equals));
        if (equals == std::string::npos || !field || field < Field::name) {
            throw InputError(
                fmt::format("unknown word '{}' after {}; a shape takes name=, calls=, batch=, type=, "
                            "accumulator=, layout= and order=, and a name with spaces needs quotes",
                            word, shape));
        }
        try {
            set_field(product, *field, word.substr(equals + 1), ',');
        } catch (const InputError& error) {
            throw InputError(fmt::format("{} {}: {}", shape, name_of(*field), error.what()));
        }
    }
    return product;
}

ProductList read_typed(std::string_view text) {
    ProductList list;
    for (const Words& words : words_of(text)) {
        if (words.size() > 1 || words.front().find_first_not_of("0123456789") != std::string::npos) {
            list.products.push_back(product_of(words));
        } else {
            throw InputError(
                fmt::format("'{}' is not a shape; write MxNxK, like 4096x512x1024, with no comma "
                            "within a number",
                            words.front()));
        }
    }
    return list;
}

/// Drops the products that are never called, and adds up the calls of those that come again.
void gather(ProductList& list) {
    std::vector<ListedProduct> gathered;
    std::map<std::pair<std::string, Params>, std::size_t> places;
    std::size_t uncalled = 0;
    for (const ListedProduct& product : list.products) {
        if (product.calls == 0) {
            ++uncalled;
        } else if (const auto [place, is_new] =
                       places.try_emplace({product.name, product.params}, gathered.size());
                   is_new) {
            gathered.push_back(product);
        } else {
            std::uint64_t& calls = gathered[place->second].calls;
            calls += product.calls;
            if (calls > most_calls) {
                throw InputError(
                    fmt::format("{} has more than {} calls in all", shape_text(product.params), most_calls));
            }
        }
    }
    if (uncalled > 0) {
        list.notes.push_back(fmt::format("Left out for having no calls: {}.", counted(uncalled, "product")));
    }
    list.products = std::move(gathered);
}

std::string quoted_if_needed(const std::string& name) {
    if (name.find_first_of(" ,;\"") == std::string::npos) {
        return name;
    }
    std::string text = "\"";
    for (const char c : name) {
        text.append(c == '"' ? 2 : 1, c);
    }
    return text + '"';
}

std::string text_of(const ListedProduct& product) {
    const Params& params = product.params;
    std::string text = fmt::format("{}x{}x{}", key::m.of(params), key::n.of(params), key::k.of(params));
    text += product.name.empty() ? "" : " name=" + quoted_if_needed(product.name);
    text += product.calls == 1 ? "" : fmt::format(" calls={}", product.calls);
    if (const auto batch = key::batch.find(params); batch > 1) {
        text += fmt::format(" {}={}", key::batch.name, batch.value_or(1));
    }
    for (const char* name : {key::type.name, key::accumulator.name, key::layout.name, key::order.name}) {
        text += params.contains(name) ? fmt::format(" {}={}", name, choice(params, name)) : "";
    }
    return text;
}

std::vector<std::string> texts_of(const std::vector<ListedProduct>& products) {
    std::vector<std::string> texts;
    std::ranges::transform(products, std::back_inserter(texts), text_of);
    return texts;
}

/// Whether the line has products as they are typed, and is no row of a table. A name in it may hold anything,
/// a table's header too.
bool is_typed_line(std::string_view line) {
    const auto first_cell = [](std::string_view text) {
        return text.substr(0, text.find_first_of({cell_separators.data(), cell_separators.size()}));
    };
    line = trim(line);
    const std::string_view first = first_cell(line);
    const std::string_view rest = line.substr(first.size());
    return starts_with_shape(first) &&
           (rest.empty() || first.find('=') != std::string_view::npos ||
            rest.find(" name=") != std::string_view::npos ||
            (rest.starts_with(", ") && starts_with_shape(first_cell(rest.substr(2)))));
}

/// Rows may have been pasted above or below typed lines. Nothing unless the text has a table.
std::optional<ProductList> read_table_and_typed_lines(std::string_view text) {
    std::string typed;
    std::string rows; // with the typed lines empty, so that the others keep their numbers
    for (std::size_t at = 0, end = 0; at < text.size(); at = end + 1) {
        end = std::min(text.size(), text.find_first_of("\r\n", at));
        if (const std::string_view line = text.substr(at, end - at); is_typed_line(line)) {
            typed.append(line).append("\n");
        } else {
            rows += line;
        }
        rows += text.substr(end, 1);
    }
    std::optional<ProductList> list = read_table(rows);
    if (list) {
        std::ranges::move(read_typed(typed).products, std::back_inserter(list->products));
    }
    return list;
}

} // namespace

ProductList read_list(std::string_view bytes) {
    const std::string text = sheet_text(bytes);
    std::optional<ProductList> table = read_table_and_typed_lines(text);
    if (!table && trim(text).find('\n') != std::string_view::npos &&
        trim(text).find_first_of("0123456789") != 0) {
        throw InputError("no line names the columns; a table needs a header with m, n and k, or with shape");
    }
    ProductList list = table ? std::move(*table) : read_typed(text);
    gather(list);
    if (list.products.empty()) {
        throw InputError("the list has no product");
    }
    if (list.products.size() > most_listed_products) {
        throw InputError(fmt::format("the list has {} different products, and may have {} at most",
                                     list.products.size(), most_listed_products));
    }
    return list;
}

ListedProduct read_item(std::string_view item) {
    return product_of(words_of(item).at(0));
}

std::string list_text(const std::vector<ListedProduct>& products) {
    return join(texts_of(products));
}

const ListSyntax& list_syntax() {
    static constexpr ListSyntax syntax{
        .form = "MxNxK [name=TEXT] [calls=N] [batch=N] [type=...] [layout=...]",
        .example = "4096x1x4096 name=decode calls=32, 4096x2048x4096 name=prefill\n"
                   "Or paste rows from a spreadsheet, under a header such as: name, m, n, k, batch, calls",
        .read =
            [](std::string_view text) {
                ProductList list = read_list(text);
                return ListItems{texts_of(list.products), std::move(list.notes)};
            },
        .anonymous =
            [](std::string_view item) {
                ListedProduct product = read_item(item);
                product.name.clear();
                return text_of(product);
            },
        .is_header = is_header_line,
        .is_typed = is_typed_line,
        .replaces = gives_sides};
    return syntax;
}

std::string shape_text(const Params& params) {
    const auto side = [&](AmountKey length) { return length.find(params).value_or(0); };
    return fmt::format("{}{}×{}×{}", side(key::batch) > 1 ? fmt::format("{} of ", side(key::batch)) : "",
                       side(key::m), side(key::n), side(key::k));
}

} // namespace gpuwb::gemm
