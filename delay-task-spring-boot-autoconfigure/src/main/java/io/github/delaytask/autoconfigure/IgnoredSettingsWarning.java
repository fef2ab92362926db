package io.github.delaytask.autoconfigure;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.Environment;

/** Names the connection settings that have no effect. It only warns, since an application may read them itself. */
final class IgnoredSettingsWarning implements SmartInitializingSingleton {

    private static final Log log = LogFactory.getLog(IgnoredSettingsWarning.class);

    private final Environment environment;
    private final boolean clientIsOurs;

    IgnoredSettingsWarning(Environment environment, boolean clientIsOurs) {
        this.environment = environment;
        this.clientIsOurs = clientIsOurs;
    }

    @Override
    public void afterSingletonsInstantiated() {
        List<String> ignored = StreamSupport.stream(
                        ConfigurationPropertySources.get(environment).spliterator(), false)
                .filter(IterableConfigurationPropertySource.class::isInstance)
                .flatMap(source -> ((IterableConfigurationPropertySource) source).stream())
                .map(ConfigurationPropertyName::toString)
                .filter(name -> name.startsWith("redisson.") && !name.startsWith("redisson.delay."))
                .filter(name -> !clientIsOurs || !isKnown(name))
                .distinct()
                .toList();
        if (!ignored.isEmpty()) {
            log.warn("delay-task ignores " + String.join(", ", ignored)
                    + (clientIsOurs
                            ? ": there is no such setting. Check the spelling, or use a RedissonConfigCustomizer bean."
                            : ": the application has a RedissonClient already, and tasks go to that client's Redis."));
        }
    }

    private static boolean isKnown(String name) {
        // Letters alone decide, because an environment variable has dots where a property has dashes.
        String letters = name.substring("redisson.".length()).replaceAll("[^a-z]", "");
        return letters.equals("sslbundle")
                || Stream.of(RedissonProperties.class.getRecordComponents())
                        .filter(setting -> setting.getType() != RedissonProperties.Ssl.class)
                        .anyMatch(setting ->
                                setting.getName().toLowerCase(Locale.ROOT).equals(letters));
    }
}
