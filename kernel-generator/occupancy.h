#pragma once

#include "kernel-generator/lds_layout.h"
#include "kernel-generator/target.h"

namespace solfft {

/// The driver's share of a block's LDS, and the ticket of a shared launch.
constexpr int64_t reserved_lds = 1024 + 16;
/// In a unit. Each has an equal share of its registers, and wavefronts are dealt to them in turn.
constexpr int schedulers = 4;
/// Registers that a thread needs besides its data.
constexpr int64_t other_registers = 24;
/// The same while it only calls a load function.
constexpr int64_t registers_beside_calls = 12;
/// And while it calls a store function.
constexpr int64_t registers_beside_stores = 16;
/// More data than this in flight gains nothing.
constexpr int64_t most_registers_in_flight = 72;

/// The registers that each thread may use if a unit is to hold so many blocks.
int64_t thread_registers(int threads, int resident_blocks, const Target& target);

/// The points that a thread can load before it uses any, without spilling. A function is taken to
/// load as much again.
int64_t points_in_flight(int64_t registers, int64_t point_bytes, bool by_function);

/// 1 where blocks with so much LDS leave a unit the least L1 that it can have, and less with more.
/// NVIDIA's cards take LDS from L1 in steps, and loads in flight need L1. On others it is 0.
double l1_scarcity(int64_t lds_bytes, int64_t resident_blocks, const Target& target);

/// The tile padded within the LDS that lets a unit hold its blocks, beside `other_bytes`. Only to
/// be rid of heavy bank conflicts does it give up a block, or take the last that L1 can spare.
LdsLayout fitted_layout(const Schedule& schedule, int64_t element_bytes, int64_t other_bytes,
                        int resident_blocks, const Target& target);

} // namespace solfft
