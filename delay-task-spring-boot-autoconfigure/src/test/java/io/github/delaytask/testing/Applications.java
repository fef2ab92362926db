package io.github.delaytask.testing;

import io.github.delaytask.autoconfigure.DelayTaskAutoConfiguration;
import java.util.UUID;
import org.redisson.api.RedissonClient;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Small Spring applications on the shared Redis. */
public final class Applications {

    private Applications() {}

    /** Returns a runner with a new namespace, which all contexts that it runs share. */
    public static ApplicationContextRunner runner() {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(DelayTaskAutoConfiguration.class))
                .withBean(RedissonClient.class, TestRedis.single()::client, bean -> bean.setDestroyMethodName(""))
                .withPropertyValues("redisson.delay.namespace=" + UUID.randomUUID());
    }
}
