#include "solution_map/translate.h"

#include "solution_map/fields.h"
#include "solution_map/kernels.h"
#include "solution_map/token.h"
#include "support/arithmetic.h"
#include "support/error.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace solfft {
namespace {

bool allows(const Slot& slot, std::string_view scheme) {
    return std::ranges::count(slot.schemes, scheme) > 0;
}

void fill_holes(Recipe& skeleton, std::vector<Recipe>::iterator& next) {
    if (skeleton.children.empty()) {
        skeleton = std::move(*next++);
        return;
    }
    for (Recipe& child : skeleton.children)
        fill_holes(child, next);
}

/// No node stores a split. It is the length of the first child that transforms anything.
int64_t first_length(const std::vector<Place>& children) {
    for (const Place child : children)
        if (child.entry->token != builtin_leaf_token)
            return points(named_problem(child.entry->token));
    return 0;
}

std::string describe(const Step& step) {
    std::vector<int64_t> lengths(step.axes.size());
    std::ranges::transform(step.axes, lengths.begin(), &Step::Axis::length);
    return fmt::format("a {} transform of {}",
                       std::array{"complex", "forward real", "backward real"}.at(size_t(step.kind)),
                       fmt::join(lengths, "x"));
}

/// Walks down a tree, handing each node the step that it has to compute.
class Translator {
public:
    Translator(const SolutionMap& map, Place top) : map_(map), top_(top) {}

    Translation run() && {
        Problem problem = canonical(problem_of(top_));
        precision_ = problem.precision;
        const std::string_view scheme = known_scheme(top_);
        if (!is_root(top_) && scheme == scheme::real_even && problem.axes.size() == 1)
            problem = real_step_named(problem);
        const Slot slot = root_slot(problem);
        if (!allows(slot, scheme))
            fail(top_, fmt::format("{} cannot compute {}", scheme, describe(slot.step)));
        result_.recipe = recipe_of(top_, slot);
        return std::move(result_);
    }

private:
    [[noreturn]] void fail(Place place, std::string_view what,
                           Status status = Status::bad_file) const {
        throw Error(status, "{}", sentence(place, what));
    }

    std::string sentence(Place place, std::string_view what) const {
        if (place == top_) return fmt::format("{}: {}", map_.where(place), what);
        return fmt::format("{}: {} (in the tree of {}[{}])", map_.where(place), what,
                           top_.entry->token, top_.option);
    }

    std::string_view known_scheme(Place place) const {
        const std::string_view scheme = scheme_of(place.node());
        if (!is_internal_scheme(scheme) && !is_builtin_scheme(scheme) &&
            find_kernel_kind(scheme) == nullptr)
            fail(place, fmt::format("the scheme {} is unknown, so the tree is not used", scheme),
                 Status::unsupported);
        return scheme;
    }

    std::vector<Place> children_of(Place place) const {
        std::vector<Place> children;
        for (const NodeRef& reference : references(place.node()))
            children.push_back(map_.resolve(place, reference));
        return children;
    }

    /// A real step has a complex token: its real length going forward, and else its complex one.
    Problem real_step_named(Problem problem) const {
        int64_t& length = problem.axes[0].n;
        problem.kind = length == 2 * first_length(children_of(top_)) ? Kind::r2c : Kind::c2r;
        if (problem.kind == Kind::c2r) length = 2 * (length - 1);
        return problem;
    }

    Recipe recipe_of(Place place, const Slot& slot) {
        const auto* leaf = std::get_if<LeafNode>(&place.node());
        if (leaf == nullptr) return decompose(place, slot.step);
        const Place kernel = map_.resolve(place, leaf->kernel);
        if (std::holds_alternative<BuiltinKernel>(kernel.node())) return {Tuning{}, {}};
        return {tuning_in(kernel, slot), {}};
    }

    Recipe decompose(Place place, const Step& step) {
        if (place != top_) check_name(place, step);
        const std::vector<Place> children = children_of(place);
        Shape shape = shape_of(place, children, step);
        std::vector<Recipe> parts;
        parts.reserve(children.size());
        for (size_t i = 0; i < children.size(); ++i)
            parts.push_back(recipe_of(children[i], shape.slots[i]));
        auto next = parts.begin();
        fill_holes(shape.skeleton, next);
        return std::move(shape.skeleton);
    }

    void check_name(Place place, const Step& step) const {
        const Problem named = named_problem(place.entry->token);
        check_precision(place, named.precision);
        if (points(named) != product(step.token_lengths()))
            fail(place,
                 fmt::format("is used for {}, which its token does not name", describe(step)));
    }

    void check_precision(Place place, Precision found) const {
        if (found != precision_)
            fail(place,
                 fmt::format("is {} precision, but must be {}", precision_names.at(size_t(found)),
                             precision_names.at(size_t(precision_))));
    }

    Shape shape_of(Place place, const std::vector<Place>& children, const Step& step) const {
        std::vector<std::string_view> found;
        found.reserve(children.size());
        for (const Place child : children)
            found.push_back(known_scheme(child));
        const std::string_view scheme = scheme_of(place.node());
        const int64_t split = first_length(children);
        std::vector<Shape> forms = shapes(scheme, step, split);
        if (forms.empty())
            fail(place, fmt::format("{} cannot compute {} from a first step of length {}", scheme,
                                    describe(step), split));
        for (Shape& form : forms)
            if (std::ranges::equal(form.slots, found, allows)) return std::move(form);

        const Shape& nearest = std::ranges::min(forms, {}, [&](const Shape& form) {
            return std::abs(std::ssize(form.slots) - std::ssize(found));
        });
        std::vector<std::string> expected;
        expected.reserve(nearest.slots.size());
        for (const Slot& slot : nearest.slots)
            expected.push_back(fmt::to_string(fmt::join(slot.schemes, " or ")));
        fail(place, fmt::format("{} has the children [{}], but needs children such as [{}]", scheme,
                                fmt::join(found, ", "), fmt::join(expected, ", ")));
    }

    Tuning tuning_in(Place place, const Slot& slot) {
        const auto& kernel = std::get<KernelNode>(place.node());
        check_precision(place, kernel.precision);
        if (lengths_of(kernel) != slot.step.kernel_lengths())
            fail(place,
                 fmt::format("has lengths {}, but is used for {}, which needs {}",
                             lengths_of(kernel), describe(slot.step), slot.step.kernel_lengths()));
        const auto warn = [&](const std::string& what) {
            result_.warnings.push_back(sentence(place, what));
        };
        if (const auto needed = ebtype_for(slot.step.kind); kernel.ebtype != needed)
            warn(fmt::format("ebtype is {}, but its position needs {}, which is used instead",
                             kernel.ebtype, needed));
        if (kernel.use_3steps && !slot.large_twiddle)
            warn("use_3steps does nothing where there is no large twiddle");
        if (slot.tiled_length > 0) {
            const bool aligned = slot.tiled_length % kernel.tpb == 0;
            const std::string mismatch = fmt::format(
                "sbrc_trans is {}, but tpb {} {} the tiled length {}", kernel.sbrc_trans,
                kernel.tpb, aligned ? "divides" : "does not divide", slot.tiled_length);
            if (!aligned && kernel.sbrc_trans == "TILE_ALIGNED") fail(place, mismatch);
            if (aligned && kernel.sbrc_trans == "TILE_UNALIGNED") warn(mismatch);
        }
        if (kernel.scheme == scheme::sbrr && allows(slot, scheme::sbcc))
            result_.rows_kernel_on_columns = true;
        return tuning_of(kernel, slot);
    }

    const SolutionMap& map_;
    Place top_;
    Precision precision_ = Precision::f32;
    Translation result_;
};

} // namespace

Translation translate(const SolutionMap& map, Place top) {
    if (const auto* node = std::get_if<RecipeNode>(&top.node())) return {node->recipe};
    return Translator(map, top).run();
}

Problem problem_of(Place root) {
    const auto* node = std::get_if<RecipeNode>(&root.node());
    return problem_from_token(root.entry->token,
                              node != nullptr ? std::optional(node->batch) : std::nullopt);
}

Problem named_problem(std::string_view token) {
    const size_t first_digit = token.find_first_of("0123456789");
    return problem_from_token(first_digit < token.size() ? token.substr(first_digit) : token);
}

std::vector<int64_t> lengths_of(const Problem& problem) {
    std::vector<int64_t> lengths(problem.axes.size());
    std::ranges::transform(problem.axes, lengths.begin(), &Dim::n);
    return lengths;
}

} // namespace solfft
