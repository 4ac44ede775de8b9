#include "app/cli/list_text.hpp"

#include "core/views/product_list.hpp"

namespace gpuwb::cli {
namespace {

void add_table(Page& page, const std::string& title, const Table& table) {
    if (!table.rows.empty()) {
        page.line(title);
        page.table(table);
        page.line();
    }
}

} // namespace

void add_products(Page& page, const Session& session) {
    if (!session.names_test(gemm::test_id)) {
        return;
    }
    add_table(page, "The number types' errors", errors_table(session));
    const std::vector<gemm::Breakdown> lists = gemm::breakdowns(session);
    for (const gemm::Breakdown& list : lists) {
        add_table(page, "Your list on " + gemm::label_of(session, list),
                  list_table(session, {&list, 1}, true));
        add_table(page, "What would change it", savings_table(session, {&list, 1}));
        page.paragraph("", gemm::summary_of(session, list));
        page.line();
    }
    if (!lists.empty()) {
        page.paragraph("", gemm_view(ViewKind::list_table).caption);
        page.line();
    }
}

} // namespace gpuwb::cli
