#include "device/shared_library.h"

#include <dlfcn.h>
#include <link.h>

namespace solfft {

SharedLibrary::SharedLibrary(const std::vector<std::string>& names, Lifetime lifetime,
                             Status failure)
    : failure_(failure) {
    const int flags = RTLD_NOW | RTLD_LOCAL | (lifetime == Lifetime::process ? RTLD_NODELETE : 0);
    for (const std::string& name : names) {
        if (void* handle = dlopen(name.c_str(), flags)) {
            handle_.reset(handle, dlclose);
            return;
        }
        complaints_ += fmt::format("{}{}", complaints_.empty() ? "" : "; ", dlerror());
    }
}

bool SharedLibrary::is_loaded(const std::string& name) {
    void* handle = dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    return handle != nullptr && dlclose(handle) == 0;
}

std::filesystem::path SharedLibrary::path() const {
    const link_map* map = nullptr;
    dlinfo(handle_.get(), RTLD_DI_LINKMAP, static_cast<void*>(&map));
    return map->l_name;
}

void* SharedLibrary::find(const std::string& symbol) const {
    return dlsym(handle_.get(), symbol.c_str());
}

void* SharedLibrary::require(const std::string& symbol) const {
    if (void* address = find(symbol)) return address;
    throw Error(failure_, "{} does not define {}: it is too old or damaged, so replace it",
                path().string(), symbol);
}

} // namespace solfft
