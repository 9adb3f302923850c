#pragma once

#include <array>
#include <map>
#include <set>
#include <string>
#include <vector>

/// The state of a library that stands in for libamdhip64, for one thread. It shows two cards whose
/// memory is the host's, and every kernel on them adds one to a float for each thread.
struct StandInHip {
    std::string arch = "gfx90a:sramecc+:xnack-";
    int function_max_threads = 1024;
    std::map<std::string, int> failures;          ///< what to return from each call named
    std::map<void*, unsigned long long> captures; ///< by stream; null means any blocking stream

    int device = 0;
    int capture_mode = 0;
    int last_error = 0;        ///< which stays until it is taken, as from ROCm 7 on
    std::map<void*, int> live; ///< each allocation, module, stream and event, with its card
    std::set<void*> programs;
    int compilations = 0;
    std::vector<std::string> options;                    ///< of the last compilation
    std::array<unsigned, 3> launched{};                  ///< blocks, threads and LDS bytes
    std::vector<std::pair<std::string, void*>> enqueued; ///< what, and on which stream
};

StandInHip& stand_in_hip();
