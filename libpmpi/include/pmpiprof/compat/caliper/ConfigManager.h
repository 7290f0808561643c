/* cali::ConfigManager, which turns Caliper's configs into pmpiprof's settings. */
#ifndef PMPIPROF_CALIPER_CONFIG_MANAGER_H
#define PMPIPROF_CALIPER_CONFIG_MANAGER_H

#include "ChannelController.h"

extern "C++" {
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace cali
{

class ConfigManager : public ChannelController
{
  public:
    using argmap_t = std::map<std::string, std::string>;
    using ChannelPtr = std::shared_ptr<ChannelController>;
    using ChannelList = std::vector<ChannelPtr>;

    CALI_OWN_ ConfigManager() : state_(std::make_shared<State>())
    {
    }
    CALI_OWN_ explicit ConfigManager(const char *config) : ConfigManager()
    {
        add(config);
    }
    CALI_OWN_ ConfigManager(const ConfigManager &) = default;
    CALI_OWN_ ConfigManager &operator=(const ConfigManager &) = default;
    CALI_OWN_ ~ConfigManager() = default;

    CALI_OWN_ bool add(const char *config)
    {
        pmpiprof_caliper_manager_add(manager(), config);
        return finish_adding();
    }

    // Items that Caliper does not know go to `extras`, where a key that is there already stays.
    CALI_OWN_ bool add(const char *config, argmap_t &extras)
    {
        argmap_t found;
        pmpiprof_caliper_manager_add_some(manager(), config, take, &found);
        extras.insert(found.begin(), found.end());
        return finish_adding();
    }

    CALI_OWN_ bool error() const
    {
        return !error_msg().empty();
    }
    CALI_OWN_ std::string error_msg() const
    {
        return pmpiprof_caliper_manager_error(manager());
    }

    CALI_OWN_ void set_default_parameter(const char *option, const char *value)
    {
        pmpiprof_caliper_manager_default(manager(), nullptr, option, value);
    }

    CALI_OWN_ void set_default_parameter_for_config(const char *config, const char *option,
                                                    const char *value)
    {
        pmpiprof_caliper_manager_default(manager(), config, option, value);
    }

    CALI_OWN_ void add_config_spec(const char *)
    {
        pmpiprof_caliper_lacks("add_config_spec");
    }
    CALI_OWN_ void add_option_spec(const char *)
    {
        pmpiprof_caliper_lacks("add_option_spec");
    }
    CALI_OWN_ void load(const char *)
    {
        pmpiprof_caliper_lacks("load");
    }

    CALI_OWN_ ChannelList get_all_channels() const
    {
        return state_->channels;
    }
    CALI_OWN_ ChannelPtr get_channel(const char *name) const
    {
        for (const ChannelPtr &channel : state_->channels)
            if (name && channel->name() == name)
                return channel;
        return nullptr;
    }

    CALI_OWN_ std::string check(const char *config, bool = false) const
    {
        return check_config_string(config);
    }
    CALI_OWN_ static std::string check_config_string(const char *config, bool = false)
    {
        return ConfigManager(config).error_msg();
    }

    CALI_OWN_ std::vector<std::string> available_config_specs() const
    {
        return available_configs();
    }
    CALI_OWN_ static std::vector<std::string> available_configs()
    {
        std::vector<std::string> names;
        while (const char *name = pmpiprof_caliper_config(names.size(), false))
            names.push_back(name);
        return names;
    }

    CALI_OWN_ std::string get_description_for_spec(const std::string &name) const
    {
        for (size_t i = 0; pmpiprof_caliper_config(i, false); i++)
            if (name == pmpiprof_caliper_config(i, false))
                return pmpiprof_caliper_config(i, true);
        return "";
    }

    CALI_OWN_ std::string get_documentation_for_spec(const std::string &name) const
    {
        return name + "\n " + get_description_for_spec(name);
    }

    CALI_OWN_ static std::vector<std::string> get_config_docstrings()
    {
        std::vector<std::string> texts = available_configs();
        for (std::string &text : texts)
            text = ConfigManager().get_documentation_for_spec(text);
        return texts;
    }

  private:
    // Copies of a manager share this.
    struct CALI_OWN_ State {
        ChannelList channels;
    };

    // The code that frees a shared object is named after its class, so this one has its own name.
    struct CALI_OWN_ Channel : ChannelController {
        using ChannelController::ChannelController;
    };

    CALI_OWN_ pmpiprof_caliper_manager *manager() const
    {
        return manager_.get();
    }

    CALI_OWN_ static void take(void *map, const char *key, size_t key_length, const char *value,
                               size_t value_length) noexcept
    {
        (*static_cast<argmap_t *>(map))[std::string(key, key_length)].assign(value, value_length);
    }

    CALI_OWN_ bool finish_adding()
    {
        ChannelList &channels = state_->channels;
        while (pmpiprof_caliper_channel_name(manager(), channels.size()))
            channels.push_back(std::make_shared<Channel>(manager_, channels.size()));
        return !error();
    }

    std::shared_ptr<State> state_;
};

} // namespace cali
}

#endif
