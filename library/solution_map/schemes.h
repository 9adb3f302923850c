#pragma once

// What each scheme of a version 3 map means, as a Recipe with holes. Checking a tree, turning it
// into a Recipe and turning a Recipe back into a tree all read this one description.

#include "plan/problem.h"
#include "plan/recipe.h"

#include <string_view>

namespace solfft {

namespace scheme {
constexpr std::string_view sbrr = "CS_KERNEL_STOCKHAM";
constexpr std::string_view sbcc = "CS_KERNEL_STOCKHAM_BLOCK_CC";
constexpr std::string_view sbrc = "CS_KERNEL_STOCKHAM_BLOCK_RC";
constexpr std::string_view sbcr = "CS_KERNEL_STOCKHAM_BLOCK_CR";
constexpr std::string_view sbrc_xy_z = "CS_KERNEL_STOCKHAM_TRANSPOSE_XY_Z";
constexpr std::string_view sbrc_z_xy = "CS_KERNEL_STOCKHAM_TRANSPOSE_Z_XY";
constexpr std::string_view single_2d = "CS_KERNEL_2D_SINGLE";
constexpr std::string_view real_even = "CS_REAL_TRANSFORM_EVEN";
} // namespace scheme

constexpr std::string_view builtin_kernel_token = "kernel_token_builtin_kernel";
constexpr std::string_view builtin_leaf_token = "leafnode_token_builtin_kernel";

/// What a node has to compute. A built-in leaf has no axes.
struct Step {
    struct Axis {
        int number; ///< as a Cut names it
        int64_t length;
    };
    std::vector<Axis> axes; ///< fastest first; the first of a real step has its real length
    Kind kind = Kind::c2c;
    int unused_number = 0; ///< what the new part of a split is called

    /// The lengths of its complex transforms: an even real axis counts half.
    std::vector<int64_t> kernel_lengths() const;
    /// The lengths in its node's token. A backward real step is named by its complex side.
    std::vector<int64_t> token_lengths() const;
};

/// The place of a child in a scheme.
struct Slot {
    Step step;
    std::vector<std::string_view> schemes; ///< that the child may have
    bool large_twiddle = false;            ///< its kernel ends with one
    int64_t tiled_length = 0;              ///< of the axis that an sbrc kernel cuts its tiles from
};

/// One way to fill in a scheme.
struct Shape {
    Recipe skeleton;         ///< each of its leaves is a hole
    std::vector<Slot> slots; ///< the holes, in the order that they run
};

/// The place of the root of a canonical problem's tree.
Slot root_slot(const Problem& problem);

/// The forms that an internal scheme can take for a step. A large 1D scheme splits off the length
/// `split`. None if the scheme does not apply.
std::vector<Shape> shapes(std::string_view scheme, const Step& step, int64_t split);

bool is_internal_scheme(std::string_view scheme);
bool is_builtin_scheme(std::string_view scheme);

} // namespace solfft
