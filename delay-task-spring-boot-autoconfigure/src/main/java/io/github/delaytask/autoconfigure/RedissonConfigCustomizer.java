package io.github.delaytask.autoconfigure;

import org.redisson.config.Config;

/**
 * A bean that changes Redisson's configuration after {@code redisson.*} has been applied and before the client is
 * created. Several run in their {@code @Order}. None runs if the application has a client of its own.
 */
@FunctionalInterface
public interface RedissonConfigCustomizer {

    /** Changes the configuration. */
    void customize(Config config);
}
