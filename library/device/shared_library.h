#pragma once

#include "support/error.h"

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace solfft {

/// A library that is loaded at run time.
class SharedLibrary {
public:
    /// A driver or compiler must stay once it is loaded: it has threads and exit handlers.
    enum class Lifetime { process, last_owner };

    /// Loads the first of `names` that will load. Its failures have the status `failure`.
    SharedLibrary(const std::vector<std::string>& names, Lifetime lifetime, Status failure);

    static bool is_loaded(const std::string& name);

    explicit operator bool() const { return handle_ != nullptr; }
    /// What the loader said of each name that did not load.
    const std::string& complaints() const { return complaints_; }
    std::filesystem::path path() const;

    /// Null if there is no such symbol.
    void* find(const std::string& symbol) const;

    /// Throws if there is no such symbol.
    template <class T>
    void bind(T*& pointer, const std::string& symbol) const {
        pointer = reinterpret_cast<T*>(require(symbol));
    }

private:
    void* require(const std::string& symbol) const;

    std::shared_ptr<void> handle_;
    std::string complaints_;
    Status failure_;
};

} // namespace solfft
