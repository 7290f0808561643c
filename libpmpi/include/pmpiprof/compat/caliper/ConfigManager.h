/* cali::ConfigManager, which turns Caliper's configs into pmpiprof's settings. */
#ifndef PMPIPROF_CALIPER_CONFIG_MANAGER_H
#define PMPIPROF_CALIPER_CONFIG_MANAGER_H

#include "cali.h"

#include <memory>
#include <string>
#include <vector>

namespace cali
{
inline namespace pmpiprof_compat
{

// All configs of a manager are one channel. Copies share it.
class ChannelController
{
  public:
    ChannelController() : manager_(pmpiprof_caliper_manager_new(), pmpiprof_caliper_manager_delete)
    {
    }

    void start()
    {
        pmpiprof_caliper_manager_start(manager_.get());
    }
    void stop()
    {
        pmpiprof_caliper_manager_stop(manager_.get());
    }
    void flush()
    {
        cali_flush(0);
    }

  protected:
    std::shared_ptr<pmpiprof_caliper_manager> manager_;
};

class ConfigManager : public ChannelController
{
  public:
    using ChannelPtr = std::shared_ptr<ChannelController>;
    using ChannelList = std::vector<ChannelPtr>;

    ConfigManager() = default;
    explicit ConfigManager(const char *config)
    {
        add(config);
    }

    bool add(const char *config)
    {
        pmpiprof_caliper_manager_add(manager_.get(), config);
        return !error();
    }

    bool error() const
    {
        return !error_msg().empty();
    }
    std::string error_msg() const
    {
        return pmpiprof_caliper_manager_error(manager_.get());
    }

    void set_default_parameter(const char *option, const char *value)
    {
        pmpiprof_caliper_manager_default(manager_.get(), nullptr, option, value);
    }

    void set_default_parameter_for_config(const char *config, const char *option, const char *value)
    {
        pmpiprof_caliper_manager_default(manager_.get(), config, option, value);
    }

    void add_config_spec(const char *)
    {
        pmpiprof_caliper_lacks("add_config_spec");
    }
    void add_option_spec(const char *)
    {
        pmpiprof_caliper_lacks("add_option_spec");
    }
    void load(const char *)
    {
        pmpiprof_caliper_lacks("load");
    }

    ChannelList get_all_channels() const
    {
        return {std::make_shared<ChannelController>(*this)};
    }

    std::string check(const char *config, bool = false) const
    {
        return check_config_string(config);
    }
    static std::string check_config_string(const char *config, bool = false)
    {
        return ConfigManager(config).error_msg();
    }

    std::vector<std::string> available_config_specs() const
    {
        return available_configs();
    }
    static std::vector<std::string> available_configs()
    {
        std::vector<std::string> names;
        while (const char *name = pmpiprof_caliper_config(names.size(), false))
            names.push_back(name);
        return names;
    }

    std::string get_description_for_spec(const std::string &name) const
    {
        for (size_t i = 0; pmpiprof_caliper_config(i, false); i++)
            if (name == pmpiprof_caliper_config(i, false))
                return pmpiprof_caliper_config(i, true);
        return "";
    }

    std::string get_documentation_for_spec(const std::string &name) const
    {
        return name + "\n " + get_description_for_spec(name);
    }

    static std::vector<std::string> get_config_docstrings()
    {
        std::vector<std::string> texts = available_configs();
        for (std::string &text : texts)
            text = ConfigManager().get_documentation_for_spec(text);
        return texts;
    }
};

} // namespace pmpiprof_compat
} // namespace cali

#endif
