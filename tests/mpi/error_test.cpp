#include "mpi/world.h"

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>

namespace solfft::mpi {
namespace {

using testing::HasSubstr;

/// The arguments of solfft_mpi_plan_create, right until a test spoils them: two rows for each rank.
struct Call {
    Call() {
        check_call(solfft_mpi_slab(&input, MPI_COMM_WORLD, 2, lengths.data(), 0));
        check_call(solfft_mpi_slab(&output, MPI_COMM_WORLD, 2, lengths.data(), 1));
        check_call(solfft_mpi_description_create(&description));
    }
    Call(const Call&) = delete;
    ~Call() {
        solfft_mpi_plan_destroy(plan);
        solfft_mpi_description_destroy(description);
    }

    solfft_status make() {
        return solfft_mpi_plan_create(result, MPI_COMM_WORLD, kind, precision, placement,
                                      dimensions, given_lengths, batch, given_input, &output,
                                      description);
    }

    solfft_mpi_plan* plan = nullptr;
    solfft_mpi_plan** result = &plan;
    solfft_kind kind = SOLFFT_C2C_FORWARD;
    solfft_precision precision = SOLFFT_SINGLE;
    solfft_placement placement = SOLFFT_IN_PLACE;
    int dimensions = 2;
    std::array<int64_t, 3> lengths = {2 * world().size(), 12, 1};
    const int64_t* given_lengths = lengths.data();
    int64_t batch = 1;
    solfft_mpi_box input{}, output{};
    const solfft_mpi_box* given_input = &input;
    solfft_mpi_description* description = nullptr;
};

/// `words` may name the last rank as {0}.
void expect_everywhere(solfft_status status, solfft_status expected, std::string_view words) {
    std::string first = solfft_mpi_last_error();
    first.resize(4096);
    MPI_Bcast(first.data(), first.size(), MPI_CHAR, 0, MPI_COMM_WORLD);
    EXPECT_EQ(status, expected) << words;
    EXPECT_STREQ(solfft_mpi_last_error(), first.c_str());
    EXPECT_THAT(first.c_str(), HasSubstr(fmt::format(fmt::runtime(words), world().size() - 1)));
}

void expect_refusal(std::string_view words, const std::function<void(Call&)>& spoil,
                    solfft_status status = SOLFFT_INVALID_ARGUMENT) {
    Call call;
    if (is_last_rank()) spoil(call);
    expect_everywhere(call.make(), status, words);
    EXPECT_EQ(call.plan, nullptr);
}

TEST(MpiErrors, OneRanksBadArgumentFailsOnAll) {
    expect_refusal("rank {}: plan is null", [](Call& c) { c.result = nullptr; });
    expect_refusal("rank {}: lengths is null", [](Call& c) { c.given_lengths = nullptr; });
    expect_refusal("rank {}: input is null", [](Call& c) { c.given_input = nullptr; });
    expect_refusal("rank {}: kind is 99", [](Call& c) { c.kind = static_cast<solfft_kind>(99); });
    expect_refusal("rank {}: dimensions is 4", [](Call& c) { c.dimensions = 4; });
    expect_refusal("rank {}: batch is 0", [](Call& c) { c.batch = 0; });
    expect_refusal("rank {}: the length of axis 1 is 0", [](Call& c) { c.lengths[1] = 0; });
    expect_refusal("limit of 2^52", [](Call& c) { c.lengths[1] = INT64_MAX; });
    expect_refusal("rank {}: input->length[1] is -1", [](Call& c) { c.input.length[1] = -1; });
    expect_refusal("must lie within [0, 12)", [](Call& c) { c.input.start[1] = INT64_MAX; });
    expect_refusal("within [0, 7): the complex side", [](Call& c) { c.kind = SOLFFT_C2R; });
    expect_refusal(
        "single or double", [](Call& c) { c.precision = SOLFFT_HALF; }, SOLFFT_UNSUPPORTED);
    expect_refusal("rank {}: scale is nan",
                   [](Call& c) { solfft_mpi_description_set_scale(c.description, NAN); });
    const auto strides = [](const std::vector<int64_t>& values) {
        return [values](Call& c) {
            solfft_mpi_description_set_layout(c.description, values.size(), values.data(), 0,
                                              nullptr, 0);
        };
    };
    expect_refusal("input stride of axis 0 is 11, but must be at least 12", strides({11, 1}));
    expect_refusal("input stride of axis 1 is -1", strides({12, -1}));
    expect_refusal("limit of 2^52", strides({INT64_MAX, 1}));
    expect_refusal("the description's layout has 3", strides({12, 1, 1}));
}

TEST(MpiErrors, KindsThatNeedOneDeviceAreUnsupported) {
    for (int kind = SOLFFT_DCT_I; kind <= SOLFFT_REAL_CORRELATION; ++kind)
        expect_refusal(
            fmt::format("rank {{}}: kind is a {}, but over MPI it must be c2c, r2c or c2r",
                        kind < SOLFFT_COMPLEX_CONVOLUTION ? "DCT or DST"
                                                          : "convolution or correlation"),
            [&](Call& c) { c.kind = static_cast<solfft_kind>(kind); }, SOLFFT_UNSUPPORTED);
}

TEST(MpiErrors, AHoleIsLocated) {
    expect_refusal(fmt::format("input boxes leave a hole: they miss 6 of the elements of "
                               "[0, {}) x [0, 12), the first at ({}, 9)",
                               2 * world().size(), 2 * world().size() - 2),
                   [](Call& c) { c.input.length[1] = 9; });
    expect_refusal("output boxes leave a hole", [](Call& c) { c.output = {}; });
}

TEST(MpiErrors, RanksThatDisagreeAreNamed) {
    if (world().size() == 1) GTEST_SKIP() << "it takes two ranks";
    expect_refusal(", 12] and rank {} has [", [](Call& c) { c.lengths[1] = 13; });
    expect_refusal("rank 0 has single and rank {} has double",
                   [](Call& c) { c.precision = SOLFFT_DOUBLE; });
    expect_refusal("rank {} has c2c backward", [](Call& c) { c.kind = SOLFFT_C2C_BACKWARD; });
    expect_refusal("rank {} has out of place", [](Call& c) { c.placement = SOLFFT_OUT_OF_PLACE; });
    expect_refusal("lengths must be the same", [](Call& c) { c.dimensions = 3; });
    expect_refusal("batch must be the same", [](Call& c) { c.batch = 2; });
    expect_refusal("slice_bytes must be the same",
                   [](Call& c) { solfft_mpi_description_set_slice_bytes(c.description, 64); });
    // The volumes still add up, so counting would not do.
    expect_refusal(" x [0, 12) of rank {}, but each element must belong to one rank",
                   [](Call& c) { --c.input.start[0]; });
}

TEST(MpiErrors, OneRankCannotCompile) {
    const std::string folder = std::filesystem::temp_directory_path();
    expect_refusal(
        "rank {}: ",
        [](Call& c) {
            solfft_device* device = nullptr;
            check_solfft(solfft_device_open(&device, "cpu"));
            solfft_mpi_description_set_device(c.description, device);
            solfft_device_close(device);
            setenv("TMPDIR", "/dev/null", 1); // the compiler has nowhere to work
        },
        SOLFFT_COMPILE_FAILED);
    setenv("TMPDIR", folder.c_str(), 1);
}

TEST(MpiErrors, OneRankCannotAllocate) {
    if (world().size() == 1) GTEST_SKIP() << "one rank needs no memory";
    expect_refusal("rank {}: ", [](Call&) { spies().refuse_memory = true; }, SOLFFT_OUT_OF_MEMORY);
    spies() = {};
}

TEST(MpiErrors, OneRanksFailureInARunFailsOnAllAndSparesThePlan) {
    Call call;
    check_call(call.make());
    const LocalDevice device("");
    const std::vector<char> zeros(4096);
    const std::shared_ptr<void> memory = device.allocate(zeros.size());
    char* const data = static_cast<char*>(memory.get());
    check_solfft(solfft_copy_to_device(nullptr, data, zeros.data(), zeros.size()));
    const auto run = [&](char* input, char* output) {
        return is_last_rank() ? solfft_mpi_execute(call.plan, input, output, nullptr)
                              : solfft_mpi_execute(call.plan, data, data, nullptr);
    };
    spies() = {};
    expect_everywhere(run(nullptr, data), SOLFFT_INVALID_ARGUMENT, "rank {}: input is null");
    expect_everywhere(run(data + 1, data + 1), SOLFFT_INVALID_ARGUMENT, "aligned to 4 bytes");
    expect_everywhere(run(data, data + 8), SOLFFT_INVALID_ARGUMENT, "input and output differ");
    EXPECT_EQ(spies().launches, 0);
    spies().refuse_launches = is_last_rank();
    expect_everywhere(run(data, data), SOLFFT_INVALID_ARGUMENT, "rank {}: solfft_execute_with");
    spies() = {};
    EXPECT_EQ(run(data, data), SOLFFT_SUCCESS);
}

TEST(MpiOn1Errors, LocalCallsRefuseBadArguments) {
    const auto refusal = [](solfft_status status) {
        return status == SOLFFT_INVALID_ARGUMENT ? solfft_mpi_last_error() : "";
    };
    Call c;
    const int64_t* n = c.lengths.data();
    EXPECT_THAT(refusal(solfft_mpi_slab(&c.input, MPI_COMM_NULL, 2, n, 0)), HasSubstr("comm is"));
    EXPECT_THAT(refusal(solfft_mpi_slab(&c.input, MPI_COMM_SELF, 2, n, 2)), HasSubstr("0 to 1"));
    EXPECT_THAT(refusal(solfft_mpi_pencil(nullptr, MPI_COMM_SELF, 2, n, 0)), HasSubstr("box is"));
    EXPECT_THAT(refusal(solfft_mpi_brick(&c.input, MPI_COMM_SELF, 1, n)), HasSubstr("2 or 3"));
    EXPECT_THAT(refusal(solfft_mpi_execute(nullptr, n, nullptr, nullptr)), HasSubstr("plan is"));
    EXPECT_THAT(refusal(solfft_mpi_description_set_slice_bytes(c.description, -1)),
                HasSubstr("-1"));
}

} // namespace
} // namespace solfft::mpi
