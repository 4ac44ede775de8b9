#include "core/storage/session_file.hpp"
#include "core/storage/setup_file.hpp"
#include "core/system/files.hpp"
#include "tests/support/sessions.hpp"
#include "tests/support/system.hpp"

namespace gpuwb::test {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

Request read(const std::string& text) {
    return decode_setup(text, "mine.ini").request;
}

TEST(SetupFile, HoldsTestsPresetAndSettingsAndNoMachine) {
    const std::string text = encode_setup(
        {.tests = {"GEMM", "bandwidth"},
         .devices = {"cuda:1"},
         .preset = Preset::standard,
         .settings = {"size=64KiB", "Size = 1GiB", R"(gemm.shape=8x1x8 name="a #1; [b], c" calls=3, 4x4x4)"},
         .host = "lab"});
    EXPECT_THAT(text, EndsWith("preset = standard\n\n[bandwidth]\nsize = 64KiB, 1GiB\n\n[gemm]\nshape =\n"
                               "    8x1x8 name=\"a #1; [b], c\" calls=3\n    4x4x4\n"));
    EXPECT_EQ(read(text), (Request{.tests = {"bandwidth", "gemm"},
                                   .preset = Preset::standard,
                                   .settings = {"bandwidth.size=64KiB, 1GiB",
                                                R"(gemm.shape=8x1x8 name="a #1; [b], c" calls=3, 4x4x4)"}}));
}

TEST(SetupFile, ReadsTheSameAsPeopleTypeAndSaveIt) {
    const Request clean{.tests = {"gemm"},
                        .settings = {"gemm.type=fp16, bf16", "gemm.shape=8x1x8 calls=3, 4x4x4"}};
    for (const char* text :
         {"[gemm]\ntype = fp16, bf16\nshape = 8x1x8 calls=3, 4x4x4",
          ("\xef\xbb\xbf; mine\r\nPreset: Quick\r\n[ GEMM ] # 2026\r\n\tType\xc2\xa0= fp16, bf16, ; "
           "two\r\nshape=\r\n"
           "8x1x8 calls=3 # decode\r\n# 9x9x9\r\n\r\n4x4x4\r\n"),
          "[gemm]\ntype = [\"fp16\", \"bf16\"]\nm =\nshape = 8x1x8 calls=3\n[gemm]\nshape = 4x4x4\n",
          "[gemm]\ngemm.type = fp16,\n  bf16\nshape =\nm\tn\tk\tcalls\n8\t1\t8\t3\n4\t4\t4\t1\n",
          "[gemm]\ntype = fp16, bf16\nshape = \"8x1x8\" calls=3, \"4x4x4\"\n\n",
          "[gemm]\ntype = fp16\ntype = bf16\nshape = 8x1x8 calls=3 ; 4x4x4\n"}) {
        EXPECT_EQ(read(text), clean) << text;
    }
}

TEST(SetupFile, PastedRowsKeepTheirCellsAndLineNumbers) {
    const std::string head = "[gemm]\nshape =\nname\tm\tn\tk\tcalls\n# a remark\n\n";
    EXPECT_THAT(
        read(head + "head #2\t8\t1\t8\t32\n#1\t4\t4\t4\t2\ntype = fp16 # a remark").settings,
        ElementsAre(R"(gemm.shape=8x1x8 name="head #2" calls=32, 4x4x4 name=#1 calls=2)", "gemm.type=fp16"));
    for (const char* list :
         {"# m,k,n\n8,4,2", "#\tm\tk\tn\n1\t8\t4\t2", "# m, n, k\n8x2x4", "# n, m, k\nm,k,n\n8,4,2"}) {
        EXPECT_THAT(read(std::string("[gemm]\nshape =\n") + list).settings, ElementsAre("gemm.shape=8x2x4"))
            << list;
    }
    EXPECT_THAT(message_of([&] { read(head + "q\t8\t1\t8\t#N/A"); }), HasSubstr("line 6, calls"));
}

TEST(SetupFile, APastedNameMayHoldAColonOrAnEqualsSign) {
    EXPECT_THAT(read("[gemm]\nshape =\nname\tm\tn\tk\nattention: q\t8\t1\t8\n\nlayer=2\t4\t4\t4").settings,
                ElementsAre(R"(gemm.shape=8x1x8 name="attention: q", 4x4x4 name=layer=2)"));
    EXPECT_THAT(read("[gemm]\nshape =\nm,n,k\n8,1,8\ntype = fp16, bf16, fp8").settings,
                ElementsAre("gemm.shape=8x1x8", "gemm.type=fp16, bf16, fp8"));
    const std::string table = "\nm,n,k\n8,1,8";
    EXPECT_THAT(
        message_of([&] { read("[gemm]\nshape =\nModel: Llama" + table); }),
        HasSubstr("line 3: unknown parameter 'model'; gpuwb tests lists those of gemm. If the line belongs"));
    EXPECT_THAT(read("[gemm]\nshape =\n\"Model: Llama\"" + table).settings, ElementsAre("gemm.shape=8x1x8"));
}

TEST(SetupFile, RowsMayBePastedAboveOrBelowASavedList) {
    const std::string saved = "    4x4x4 name=\"a, b\" calls=2 # a remark\n    5x5x5\n";
    for (const std::string rows :
         {"m\tn\tk\t# calls\n8\t2\t4\t6\n", "layer #\tm\tn\tk\t# of it\tcalls\n\t8\t2\t4\t1\t6\n",
          "# m,k,n,calls\n8,4,2,6\n", "shape;calls\n8x2x4;6\n"}) {
        for (const std::string& list : {"\n" + rows + saved, " " + rows + saved, "\n" + saved + rows}) {
            EXPECT_THAT(read("[gemm]\nshape =" + list).settings,
                        ElementsAre(R"(gemm.shape=8x2x4 calls=6, 4x4x4 name="a, b" calls=2, 5x5x5)"))
                << list;
        }
    }
    EXPECT_THAT(message_of([&] { read("[gemm]\nshape =\n" + saved + "m,n,k\n1,2,x"); }),
                HasSubstr("line 6, k"));
}

TEST(SetupFile, AMistakeIsNamedWithItsLine) {
    for (const auto& [text, message] : std::to_array<std::pair<const char*, const char*>>(
             {{"", "mine.ini names no test"},
              {"\n[gem]", "mine.ini, line 2: unknown test 'gem'; choose from"},
              {"size = 4\n[latency]", "line 1: 'size' comes before any test"},
              {"[gemm]\nshape = 4x4x4\ntyp = fp16", "line 3: unknown parameter 'typ'"},
              {"[gemm]\ntype = fp17\n\n", "line 2: gemm type: "},
              {"[latency]\nsize = 4\n8", "line 3: '8' is neither"},
              {"[latency]\nsize = 65,536", "line 2: latency size: "},
              {"[gemm]\nshape =\nname,m,n,k\nq,8,1,8\nbatch=2,128,256,512",
               "line 5: this may be the parameter batch"},
              {"preset = fast\n[gemm]", "line 1: unknown preset 'fast'"},
              {"preset = quick\n[gemm]\npreset = thorough", "line 3: a set-up has one preset"}})) {
        EXPECT_THAT(message_of([typed = text] { read(typed); }), HasSubstr(message));
    }
}

TEST(SetupFile, WhatIsTypedBesideItComesFirst) {
    const Request setup = read("[latency]\nsize = 4\nmode = warm\n[bandwidth]\nsize = 1MiB");
    EXPECT_THAT(on_top_of(setup, {.settings = {"size=8"}}).settings,
                ElementsAre("latency.mode=warm", "size=8"));
    EXPECT_EQ(on_top_of(setup, {.tests = {"bandwidth"}}),
              (Request{.tests = {"bandwidth"}, .settings = {"bandwidth.size=1MiB"}}));
    EXPECT_THAT(on_top_of(read("[gemm]\nm = 8\nn = 4"), {.settings = {"shape=1x2x3"}}).settings,
                ElementsAre("shape=1x2x3"));
    EXPECT_THAT(on_top_of(read("[gemm]\nshape = 1x2x3"), {.settings = {"m=2"}}).settings, ElementsAre("m=2"));
    EXPECT_THAT(on_top_of(read("[gemm]\nm = 8\nn = 4"), {.settings = {"m=2"}}).settings,
                ElementsAre("gemm.n=4", "m=2"));
}

TEST(SetupFile, ATracesProductsComeWithTheirCaveats) {
    const Scratch scratch;
    Session session = empty_session();
    session.watch = Watch{{"app"}, {0, 1}, 0};
    session.trace.emplace().products = {.list = {{.m = 8, .n = 4, .k = 2, .calls = 3}},
                                        .gaps = {ProductGap::graphs}};
    save_session(session, scratch / "trace.gpuwb");
    EXPECT_THAT(load_setup(scratch / "trace.gpuwb").notes, ElementsAre(HasSubstr("may be far too low")));
}

TEST(SetupFile, ASessionGivesItsRequestAndIsNeverWrittenOver) {
    const Scratch scratch;
    Session session = empty_session();
    session.request = {.tests = {"latency"}, .settings = {"size=4"}, .via = "srun"};
    save_session(session, scratch / "run.gpuwb");
    EXPECT_THAT(message_of([&] { save_setup({}, scratch / "run.gpuwb"); }), HasSubstr("is a session's name"));
    write_atomically(scratch / "list.csv", "m,n,k\n1,2,3\n");
    EXPECT_THAT(message_of([&] { save_setup({}, scratch / "list.csv"); }), HasSubstr("is no set-up"));
    EXPECT_EQ(scratch.read("list.csv"), "m,n,k\n1,2,3\n");
    write_atomically(scratch / "own.ini", "[gemm]\n");
    save_setup({.tests = {"latency"}}, scratch / "own.ini");
    EXPECT_THAT(scratch.read("own.ini"), HasSubstr("[latency]"));
    EXPECT_EQ(load_setup(scratch / "run.gpuwb").request,
              (Request{.tests = {"latency"}, .settings = {"latency.size=4"}}));
}

} // namespace
} // namespace gpuwb::test
