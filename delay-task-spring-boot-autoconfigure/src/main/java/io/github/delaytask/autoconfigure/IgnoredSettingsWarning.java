package io.github.delaytask.autoconfigure;

import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/**
 * Names the connection settings that have no effect. It only warns, since an application may read them itself, and does
 * so before any bean is made, since a misspelt address may be why the connection is about to fail.
 */
final class IgnoredSettingsWarning implements BeanFactoryPostProcessor {

    private static final Log log = LogFactory.getLog(IgnoredSettingsWarning.class);

    private final Environment environment;

    IgnoredSettingsWarning(Environment environment) {
        this.environment = environment;
    }

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
        boolean clientIsOurs = beans.containsBean(RedissonAutoConfiguration.CLIENT_BEAN);
        List<String> ignored = StreamSupport.stream(
                        ConfigurationPropertySources.get(environment).spliterator(), false)
                .filter(IterableConfigurationPropertySource.class::isInstance)
                .flatMap(source -> ((IterableConfigurationPropertySource) source).stream())
                .map(ConfigurationPropertyName::toString)
                .filter(name ->
                        isForConnection(name) ? !clientIsOurs || !isKnown(name) : clientIsOurs && isMisplaced(name))
                .distinct()
                .toList();
        if (!ignored.isEmpty()) {
            log.warn("delay-task ignores " + String.join(", ", ignored)
                    + (clientIsOurs
                            ? ": there is no such setting. Settings go under redisson, in YAML with a space after each"
                                    + " colon. Check the spelling, or use a RedissonConfigCustomizer bean."
                            : ": the application has a RedissonClient already, and tasks go to that client's Redis."));
        }
    }

    private static boolean isForConnection(String name) {
        return name.startsWith("redisson.") && !name.startsWith("redisson.delay.");
    }

    /** YAML reads {@code address:cache}, without a space, as the value of the heading above it. */
    private boolean isMisplaced(String name) {
        return name.startsWith("spring.redisson.")
                || (name.equals("redisson") && StringUtils.hasText(environment.getProperty(name)));
    }

    private static boolean isKnown(String name) {
        // Letters alone decide, because an environment variable has dots where a property has dashes.
        String letters = name.substring("redisson.".length()).replaceAll("[^a-z]", "");
        return DelaySetting.allOf(RedissonProperties.class).stream()
                .anyMatch(setting -> DelayKeys.squeeze(setting.path()).equals(letters));
    }
}
