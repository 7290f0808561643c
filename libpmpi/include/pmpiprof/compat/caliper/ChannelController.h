/* cali::ChannelController, which starts and stops one config of a ConfigManager. */
#ifndef PMPIPROF_CALIPER_CHANNEL_CONTROLLER_H
#define PMPIPROF_CALIPER_CHANNEL_CONTROLLER_H

#include "cali.h"

extern "C++" {
#include <memory>
#include <string>

namespace cali
{

class ChannelController
{
  public:
    // Stands for all the configs of a manager of its own.
    CALI_OWN_ ChannelController()
        : manager_(pmpiprof_caliper_manager_new(), pmpiprof_caliper_manager_delete), index_(ALL)
    {
    }
    CALI_OWN_ ChannelController(std::shared_ptr<pmpiprof_caliper_manager> manager, size_t index)
        : manager_(std::move(manager)), index_(index)
    {
    }
    CALI_OWN_ ChannelController(const ChannelController &) = default;
    CALI_OWN_ ChannelController &operator=(const ChannelController &) = default;
    CALI_OWN_ ~ChannelController() = default;

    CALI_OWN_ std::string name() const
    {
        return index_ == ALL ? "" : pmpiprof_caliper_channel_name(manager_.get(), index_);
    }
    CALI_OWN_ bool is_active() const
    {
        return pmpiprof_caliper_channel_is_active(manager_.get(), index_);
    }
    CALI_OWN_ void start()
    {
        if (index_ == ALL)
            pmpiprof_caliper_manager_start(manager_.get());
        else
            pmpiprof_caliper_channel_start(manager_.get(), index_);
    }
    CALI_OWN_ void stop()
    {
        if (index_ == ALL)
            pmpiprof_caliper_manager_stop(manager_.get());
        else
            pmpiprof_caliper_channel_stop(manager_.get(), index_);
    }
    CALI_OWN_ void flush()
    {
        cali_flush(0);
    }

  protected:
    std::shared_ptr<pmpiprof_caliper_manager> manager_;

  private:
    enum : size_t { ALL = SIZE_MAX };
    size_t index_;
};

} // namespace cali
}

#endif
