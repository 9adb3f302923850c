#include "tuner/tuner.h"

#include "support/error.h"
#include "support/parallel.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <future>
#include <mutex>
#include <numeric>

namespace solfft {
namespace {

using Clock = std::chrono::steady_clock;

/// The heats: builders turn proposals into loaded plans, and one thread times them.
class Heats {
public:
    Heats(const Problem& problem, std::shared_ptr<Device> device, const TuneOptions& options)
        : problem_(problem), device_(std::move(device)), options_(options), known_(options.known) {
        constexpr size_t guesses = 96;
        if (!options.candidates) proposer_.emplace(problem, device_->target(), guesses);
    }

    /// Every candidate's time, fastest first.
    std::vector<Trial> run(const Judge& judge) {
        start_ = Clock::now();
        builders_ = std::max(1, available_cores() - 1);
        std::vector<std::future<void>> builders;
        for (int i = builders_; i > 0; --i)
            builders.push_back(std::async(std::launch::async, [this] { build_until_done(); }));
        // On any way out, release the builders before their futures wait for them.
        const std::shared_ptr<void> release(nullptr,
                                            [this](void*) { update([&] { stopped_ = true; }); });

        while (const std::unique_ptr<Executable> candidate = next_ready()) {
            const Trial trial{
                candidate->plan().recipe,
                judge.time(std::array<const Executable*, 1>{candidate.get()}, false)[0]};
            update([&] {
                trials_.insert(std::ranges::upper_bound(trials_, trial.us, {}, &Trial::us), trial);
                stopped_ = stopped_ || trial.us <= options_.enough_us;
                --unfinished_;
                if (options_.on_trial) options_.on_trial(trial);
            });
        }
        for (std::future<void>& builder : builders)
            builder.get();
        return trials_;
    }

private:
    void update(const std::function<void()>& change) {
        const std::scoped_lock lock(mutex_);
        change();
        changed_.notify_all();
    }

    std::unique_ptr<Executable> next_ready() {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return !ready_.empty() || builders_ == 0; });
        if (ready_.empty()) return nullptr;
        std::unique_ptr<Executable> next = std::move(ready_.front());
        ready_.pop_front();
        return next;
    }

    std::optional<Recipe> next_proposal() {
        constexpr size_t backlog = 8;
        std::unique_lock lock(mutex_);
        while (true) {
            changed_.wait(lock, [&] { return stopped_ || ready_.size() < backlog; });
            const double progress = std::chrono::duration<double>(Clock::now() - start_).count() /
                                    options_.budget_seconds;
            if (stopped_ || progress >= 1 ||
                (options_.interrupted != nullptr && *options_.interrupted))
                return std::nullopt;
            std::optional<Recipe> recipe;
            if (!known_.empty()) {
                recipe = std::move(known_.back());
                known_.pop_back();
            } else {
                recipe = proposer_ ? proposer_->next(trials_, progress) : options_.candidates();
            }
            unfinished_ += recipe ? 1 : 0;
            if (recipe || !proposer_ || unfinished_ == 0) return recipe;
            changed_.wait(lock); // a time that is yet to come may open new ways
        }
    }

    std::unique_ptr<Executable> build(const Recipe& recipe) {
        Plan plan = build_plan(problem_, recipe, device_->target());
        if (plan.work_bytes > options_.max_work_bytes)
            throw Error(Status::work_buffer_too_small, "it needs {} bytes of work buffer",
                        plan.work_bytes);
        auto executable = std::make_unique<Executable>(std::move(plan), device_, WorkOwner::caller);
        size_t pass = 0;
        for (size_t launch = 0; launch < executable->plan().launches.size(); ++launch) {
            if (const int64_t spilled = executable->resources(launch).scratch_bytes; spilled > 0) {
                if (proposer_) update([&] { proposer_->retry_with_more_registers(recipe, pass); });
                throw Error(Status::unsupported, "kernel {} spills {} bytes for each thread",
                            launch + 1, spilled);
            }
            pass += executable->plan().launches[launch].passes.size();
        }
        return executable;
    }

    void build_until_done() {
        const std::shared_ptr<void> leave(nullptr, [this](void*) { update([&] { --builders_; }); });
        while (const std::optional<Recipe> recipe = next_proposal()) {
            try {
                std::unique_ptr<Executable> executable = build(*recipe);
                update([&] { ready_.push_back(std::move(executable)); });
            } catch (const Error& error) {
                update([&] {
                    --unfinished_;
                    if (options_.on_rejection) options_.on_rejection(*recipe, error.what());
                });
            }
        }
    }

    const Problem& problem_;
    std::shared_ptr<Device> device_;
    const TuneOptions& options_;
    Clock::time_point start_;

    std::mutex mutex_; ///< guards all below
    std::condition_variable changed_;
    std::vector<Recipe> known_;
    std::optional<Proposer> proposer_;
    std::deque<std::unique_ptr<Executable>> ready_;
    std::vector<Trial> trials_;
    int builders_ = 0;
    int unfinished_ = 0; ///< proposed, and neither timed nor dropped yet
    bool stopped_ = false;
};

} // namespace

Tuned tune(const Problem& given, const std::shared_ptr<Device>& device, const Judge& judge,
           const TuneOptions& options) {
    constexpr size_t leaders = 5;
    const Problem problem = canonical(given);
    if (batch(problem) == 0)
        throw Error(Status::invalid_argument, "a batch of 0 has nothing to tune");
    auto planned = std::async(std::launch::async, [&] {
        return Executable(plan_by_model(problem, device->target(), options.max_work_bytes), device,
                          WorkOwner::caller);
    });
    std::vector<Trial> trials = Heats(problem, device, options).run(judge);

    // The final runs on an idle machine, so that noise in the heats does not pick the winner.
    std::deque<Executable> loaded;
    std::vector<const Executable*> finalists{&loaded.emplace_back(planned.get())};
    for (size_t rank = 0; rank < trials.size(); ++rank)
        if (const Recipe& recipe = trials[rank].recipe;
            rank < leaders || std::ranges::count(options.known, recipe) > 0)
            finalists.push_back(&loaded.emplace_back(build_plan(problem, recipe, device->target()),
                                                     device, WorkOwner::caller));
    const std::vector<double> times = judge.time(finalists, true);

    std::vector<size_t> ranking(finalists.size());
    std::iota(ranking.begin(), ranking.end(), 0);
    std::ranges::stable_sort(ranking, {}, [&](size_t i) { return times[i]; });
    std::string fault;
    for (const size_t i : ranking) {
        const Recipe& recipe = finalists[i]->plan().recipe;
        fault = judge.fault(*finalists[i]);
        if (fault.empty()) return {{recipe, times[i]}, times[0], std::move(trials)};
        if (options.on_rejection) options.on_rejection(recipe, fault);
        if (i == 0) break;
    }
    throw Error(Status::internal_error, "the planner's own plan fails its check: {}", fault);
}

} // namespace solfft
