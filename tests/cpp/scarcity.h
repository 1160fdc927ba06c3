// Ways to run out of memory.
#pragma once

#include <sys/resource.h>
#include <unistd.h>

#include "checks.h"

// While it lives, the process can map only so many more MiB.
class AddressLimit {
public:
  explicit AddressLimit(rlim_t mebibytes) {
    rlim_t pages = 0;
    malloc_trim(0);
    std::ifstream("/proc/self/statm") >> pages;
    CHECK(getrlimit(RLIMIT_AS, &this->Before) == 0);
    const rlimit limit = {pages * getpagesize() + (mebibytes << 20), this->Before.rlim_max};
    CHECK(pages > 0 && setrlimit(RLIMIT_AS, &limit) == 0);
  }
  ~AddressLimit() { setrlimit(RLIMIT_AS, &this->Before); }

private:
  rlimit Before;
};

// An output that cannot be filled while `IsScarce`.
class ScarcePolyData : public vtkPolyData {
public:
  static vtkSmartPointer<ScarcePolyData> Make() {
    auto data = vtk::TakeSmartPointer(new ScarcePolyData);
    data->InitializeObjectBase();
    return data;
  }
  bool IsScarce = true;

protected:
  vtkObjectBase* NewInstanceInternal() const override {
    if (this->IsScarce) throw std::bad_alloc();
    return vtkPolyData::New();
  }
};
