#include "kernel-generator/code_length.h"

#include "kernel-generator/butterfly.h"
#include "kernel-generator/user_code.h"

#include <algorithm>

namespace solfft {
namespace {

constexpr const char* load_prefix = "SOLFFT_LOAD_";
constexpr const char* store_prefix = "SOLFFT_STORE_";

int64_t instructions_of(const Sweep& sweep, const Schedule& schedule, int64_t rounds) {
    constexpr int64_t around_a_point = 10; // to read it, twiddle it and write it
    const int64_t points = rounds * sweep.points;
    int64_t count = points * around_a_point;
    for (const Operation& operation : sweep.operations)
        if (const auto* step = std::get_if<RadixStep>(&operation.work)) {
            const auto radix = static_cast<int>(schedule.digits[step->digit].n);
            count += points / radix * butterfly_cost(radix).instructions;
        }
    return count;
}

/// A FilterPass is one of a block's three transforms, and the convolution has the other two.
int64_t with_filter_pass(int64_t instructions, const Schedule& schedule) {
    if (std::ranges::none_of(schedule.sweeps, &Sweep::has_kept_filter)) return instructions;
    return instructions * 3 / (schedule.keeps_tile ? 1 : 2);
}

/// Without a radix step, a round is too small to keep memory busy by itself.
bool can_loop(const Sweep& sweep, const Schedule& schedule) {
    return !sweep.held.empty() && sweep.lanes.size() == 1 && sweep.rounds() > 1 &&
           !schedule.sends(sweep) && !sweep.has_kept_filter;
}

FunctionCopies copies_in(const Sweep& sweep, const Schedule& schedule, const Port& port,
                         const char* prefix) {
    const bool calls_twice = is_real_array(port) && port.imaginary != Imaginary::absent;
    const int64_t in_a_round = sweep.points * (calls_twice ? 2 : 1);
    const bool loops = can_loop(sweep, schedule) && !schedule.exchanges_parts;
    return {prefix, in_a_round * sweep.rounds(), in_a_round * (loops ? 1 : sweep.rounds())};
}

} // namespace

int64_t instructions_of(const Schedule& schedule) {
    int64_t count = 0;
    for (const Sweep& sweep : schedule.sweeps)
        count += instructions_of(sweep, schedule, sweep.rounds());
    return with_filter_pass(count, schedule);
}

/// Rounds that wait for global memory, as for a filter, gain too much from overlapping.
bool is_looped(const Sweep& sweep, const Schedule& schedule) {
    const bool stays_in_lds = schedule.lds_accesses(sweep) == 2 &&
                              std::ranges::none_of(sweep.operations, is_stage<Filter>);
    return stays_in_lds && can_loop(sweep, schedule) &&
           instructions_of(schedule) > cached_instructions;
}

std::vector<std::string> looping_macros(const Sweep& sweep, const Schedule& schedule,
                                        const Pass& pass) {
    std::vector<std::string> macros;
    if (!can_loop(sweep, schedule)) return macros;
    if (pass.load.function && schedule.loads(sweep))
        macros.push_back(std::string(load_prefix) + "LOOPS");
    if (pass.store.function && schedule.ends_with(sweep))
        macros.push_back(std::string(store_prefix) + "LOOPS");
    return macros;
}

void count_function_copies(std::span<const TunedPass> passes, Kernel& kernel) {
    int64_t own = 0;
    for (const auto& [pass, tuning] : passes) {
        const Schedule schedule = make_schedule(pass, tuning);
        for (const Sweep& sweep : schedule.sweeps) {
            const int64_t rounds = is_looped(sweep, schedule) ? 1 : sweep.rounds();
            own += with_filter_pass(instructions_of(sweep, schedule, rounds), schedule);
        }
        if (const auto& function = pass.load.function) {
            FunctionCopies& copies = kernel.functions.emplace_back(
                copies_in(schedule.sweeps.front(), schedule, pass.load, load_prefix));
            // Calls with no fetch wait for their loads one by one. That is worse than a loop that
            // is too long, and worse than anything in a shared launch, which has no prefetch.
            const bool shares_launch = passes.size() > 1 && !is_in_cluster(pass);
            copies.may_stand_apart =
                may_fetch(*function) || (copies.in_loop == copies.written_out && !shares_launch);
        }
        if (pass.store.function)
            kernel.functions.push_back(
                copies_in(schedule.sweeps.back(), schedule, pass.store, store_prefix));
    }
    // The estimate can be an eighth short. Even a long kernel leaves room for a short function.
    kernel.spare_instructions =
        std::max(cached_instructions * 7 / 8 - own, cached_instructions / 4);
}

} // namespace solfft
