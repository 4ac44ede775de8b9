// Reading the user's list of matrix products, and planning it.
#include "core/experiments/gemm/product_list.hpp"
#include "core/experiments/plan.hpp"
#include "core/experiments/rerun.hpp"
#include "tests/support/sessions.hpp"
#include "tests/support/system.hpp"

namespace gpuwb::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using namespace std::string_literals;

std::string read(std::string_view bytes) {
    return gemm::list_text(gemm::read_list(bytes).products);
}

std::vector<Point> plan(std::vector<std::string> settings, const std::string& device = "cuda:0") {
    return make_plan({.tests = {"gemm"}, .devices = {device}, .settings = std::move(settings)},
                     example_inventory());
}

TEST(ProductList, IsTheSameHoweverASpreadsheetSavesIt) {
    for (const char* text : {
             "name,m,n,k,calls\nq proj,4096,1,11008,32\nhead,32000,8,64,1\n",
             "\xef\xbb\xbfName;M;N;K;Call count\r\nq "
             "proj;4.096;1;11.008;32,00\r\n;;;;\r\nhead;32.000;8;64;\r\n",
             "Calls\tK\tN\tM (rows)\tLayer\r32\t11,008\t1\t4,096\tq proj\r\r1\t64\t8\t32,000\thead",
             "Shapes\nMy model, 2026\n\n\"op\",\"shape\",\"count\"\n\"q\nproj\",4096 × 1 × "
             "11008,32.0\nhead,\"32,000x8x64\",1\nTotal,,33\n",
             "sep=;\nname;m;n;k;calls\nq proj;4\u202f096;1;11'008;30\nname;m;n;k;calls\nhead;32 "
             "000;8;64;1\nq proj;4096;1;11008;2\n",
             "| layer | op | M×N×K | calls |\n|---|---|---|---|\n| q | proj | 4096X1X11008 | 32 |\n| head | "
             "| 32000x8x64 | 1 |\n",
             "name,shape,calls\nq\xa0proj,4096\xd7"
             "1\xd7"
             "11008,32\nhead,32000*8*64,1\nunused,1x1x1,0\n",
             "4096x1x11008 calls=32 name=\"q proj\"\n32000 x 8 x 64 NAME=head,",
         }) {
        EXPECT_EQ(read(text), "4096x1x11008 name=\"q proj\" calls=32, 32000x8x64 name=head") << text;
    }
    EXPECT_EQ(read("\xff\xfem\0\t\0n\0\t\0k\0\n\0"
                   "1\0\t\0"
                   "2\0\t\0"
                   "3\0"s),
              "1x2x3");
    EXPECT_EQ(read("\xfe\xff\0"
                   "1\0\xd7\0"
                   "2\0\xd7\0"
                   "3"s),
              "1x2x3");
    EXPECT_EQ(read("name,m,n,k\na,4.096E+03,1E+00,2\nTotal,4096,1,2"), "4096x1x2 name=a");
    EXPECT_EQ(read("m,n,k,Calls per token\n4,1,2,12"), "4x1x2 calls=12");
    EXPECT_EQ(read("m,n,k,# of calls\n4,1,2,12"), "4x1x2 calls=12");
    EXPECT_EQ(read("Call site,m,n,k,count\nmain.py,4,1,2,12"), "4x1x2 calls=12");
    EXPECT_EQ(read("m,n,k,calls\n4,1,2,\"1,024\""), "4x1x2 calls=1024");
    EXPECT_EQ(read("m,n,k,name\n4,1,2,q\n4,1,2,Total"), "4x1x2 name=q");
    EXPECT_EQ(read("m\tn\tk\tcalls\n4\t1\t2\t1,024\n4,096\t1\t2\t1"), "4x1x2 calls=1024, 4096x1x2");
    EXPECT_EQ(read("m\tn\tk\tcalls\n4.096\t1\t2\t1.024"), "4096x1x2 calls=1024");
    EXPECT_EQ(read("name;m;n;k\nq;4;1;2\n# up;8;1;2\nGesamt;4;1;2\n**Total**;4;1;2"), "4x1x2 name=q");
    EXPECT_EQ(read("note,m,n,k\na,1,1,1\n\",2,2,2\n\",4,4,4"), "1x1x1, 2x2x2, 4x4x4");
    EXPECT_EQ(read("shape,n\n4x1x2,32"), "4x1x2");
    EXPECT_EQ(read("up\t1\t2\t3\n4\t5\t6\t\n"), "1x2x3 name=up, 4x5x6");
    EXPECT_EQ(read("m,n,k,batch,dtype,a_t,b_t\n1,2,3,4,torch.bfloat16,true,false"),
              "1x2x3 batch=4 type=bf16 layout=TN");
}

TEST(ProductList, TypedLinesAndATableAddUp) {
    EXPECT_EQ(read("4x5x6 calls=32\nm,n,k\n1,2,3"), "1x2x3, 4x5x6 calls=32");
    EXPECT_EQ(read("name\tm\tn\tk\r\nq\t1\t2\t3\r\n4x5x6, 7x8x9\r\n"), "1x2x3 name=q, 4x5x6, 7x8x9");
    EXPECT_EQ(read("shape\tcalls\tname\n1x2x3\t456\tlayer=2"), "1x2x3 name=layer=2 calls=456");
    EXPECT_EQ(read("name,shape\n4x5x6,1x2x3"), "1x2x3 name=4x5x6");
}

TEST(ProductList, SaysWhatItLeftOut) {
    EXPECT_THAT(gemm::read_list("m,n,k,Aufrufe,calls\nPrefill\n1,2,3,4,1\n4,5,6,7,0").notes,
                ElementsAre("Columns that were not used: Aufrufe.", "There is no product in line 2.",
                            "Left out for having no calls: 1 product."));
    EXPECT_THAT(gemm::read_list("m,n,k\n4,1,2\n8,1,2\n12,2,4").notes,
                ElementsAre(HasSubstr("if it is a total")));
    EXPECT_THAT(gemm::read_list("shape,n\n4x1x2,32").notes, ElementsAre("Columns that were not used: n."));
    EXPECT_THAT(gemm::read_list("shape,calls,type\n1x2x3,32,\n4x5x6,,\n7x8x9,,").notes,
                ElementsAre("The calls cell is empty in lines 3, 4, and counts as 1."));
}

TEST(ProductList, RefusesWhatIsWrongOrHasTwoReadings) {
    for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
             {"", "no product"},
             {"m,n,k\n", "no product"},
             {"64x64", "'64x64' is not a shape"},
             {"8x64x64x64", "give the batch apart"},
             {"64x0x64", "'0' is out of range"},
             {"64x64x4,096", "no comma within a number"},
             {"64x64x64 calls=1,000", "no comma within a number"},
             {"64x64x64 name=q proj", "a name with spaces needs quotes"},
             {"64x64x64 name=\"q", "never closed"},
             {"64x64x64 batch=65536", "1 to 65535"},
             {"model.csv", "--shapes model.csv"},
             {"m,n\n1,2", "line 1: the header needs"},
             {"rows,columns,depth\n1,2,3", "no line names the columns"},
             {"m,n,k,calls,count\n1,2,3,4,5", "both give the calls"},
             {"m,n,k\n1,2,3\n\n1,,3", "line 4, n: the cell is empty"},
             {"m,n,k\n1,2,4,096", "line 2 has 4 cells"},
             {"m,n,k\n1,2,#REF!", "line 2, k"},
             {"m,n,k,calls\n1,2,3,1.500", "may be 1500"},
             {"m\tn\tk\tcalls\n1\t2\t3\t1.125", "may be 1125"},
             {"m;n;k;calls\n1;2;3;1,500", "may be 1500"},
             {"4096,1,4096\nm,n,k\n1,2,3", "products above the header in line 2"},
             {"name,m,n,k\nq,1,2,3\n4x5x6,,,", "line 3 has a shape, but not in"},
             {"name,shape\nq,4×1×4\n\nname,shape,calls\nk,1x2x3,2", "products above the header in line 4"},
             {"m;n;k\n1;2;32,000", "may be 32000"},
             {"m,n,k\n1,2,1.28E+05", "may have been rounded"},
             {"m,n,k,type\n1,2,3,fp12", "line 2, type: unknown value"},
             {"1,2,3,4", "add a first line that names the columns"},
             {"PK\x03\x04\0\0"s, "save it as CSV"}}) {
        EXPECT_THAT(message_of<InputError>([&text = text] { read(text); }), HasSubstr(cause)) << text;
    }
}

TEST(ProductList, AnyNameReadsBack) {
    for (const char* name :
         {"a,b;c", "\"quoted\"", "x,m,n,k,y", "|shape|", "calls=3", "=1+1 <b>", "größe 注意"}) {
        const std::vector<gemm::ListedProduct> list{
            {name, 2, {gemm::key::m(1), gemm::key::n(2), gemm::key::k(3)}}};
        EXPECT_EQ(gemm::read_list(gemm::list_text(list)).products, list) << name;
    }
}

TEST(ProductList, PlansEachProductOnceAndNoCrossProduct) {
    const std::vector<Point> points = plan({"shape=1x2x3 name=a, 4x5x6 batch=7 type=fp8, 1x2x3 name=b"});
    ASSERT_EQ(points.size(), 2);
    EXPECT_EQ(points[0].params, (Params{{"m", 1U},
                                        {"n", 2U},
                                        {"k", 3U},
                                        {"type", "fp16"},
                                        {"layout", "NN"},
                                        {"fill", "random"},
                                        {"trials", "all"}}));
    EXPECT_EQ(points[1].params, (Params{{"m", 4U},
                                        {"n", 5U},
                                        {"k", 6U},
                                        {"batch", 7U},
                                        {"type", "fp8"},
                                        {"layout", "TN"},
                                        {"fill", "random"},
                                        {"trials", "all"}}));
    EXPECT_EQ(choice(plan({"shape=1x2x3"}, "opencl:0").at(0).params, "type"), "fp32");
    EXPECT_THAT(message_of<InputError>([] { plan({"shape=1x2x3", "m=4"}); }),
                HasSubstr("either shape, or m"));
    EXPECT_THAT(message_of<InputError>([] { plan({"trials=none"}); }), HasSubstr("give a shape too"));
}

TEST(ProductList, ASettingAppliesToEveryProduct) {
    const std::vector<Point> points = plan({"shape=1x2x3 type=bf16 batch=2", "type=fp32", "batch=1,8"});
    ASSERT_EQ(points.size(), 2);
    EXPECT_EQ(choice(points[0].params, "type"), "fp32");
    EXPECT_FALSE(points[0].params.contains("batch"));
    EXPECT_EQ(gemm::flop_of(points[1].params), 8 * 2 * 1 * 2 * 3);
    EXPECT_EQ(gemm::bytes_of(points[1].params), 8 * 4 * (3 + 6 + 2));
}

TEST(ProductList, AProductCanBeMeasuredAgainOnItsOwn) {
    Session session = empty_session();
    add_result(session, plan({"shape=8x16x32 batch=2 accumulator=fp16 order=row"}).at(0), 1e9, "throughput",
               Unit::flop_per_second);
    EXPECT_THAT(plan_rerun(session, {0}, example_inventory(), ""), ElementsAre(0));
}

} // namespace
} // namespace gpuwb::test
