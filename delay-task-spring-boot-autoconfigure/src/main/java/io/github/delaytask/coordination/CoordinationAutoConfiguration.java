package io.github.delaytask.coordination;

import io.github.delaytask.DistributedCounters;
import io.github.delaytask.DistributedLocks;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RedissonClient;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.util.ClassUtils;

/** Provides {@link DistributedLocks} and {@link DistributedCounters} on the application's {@link RedissonClient}. */
@AutoConfiguration
@ImportRuntimeHints(CoordinationAutoConfiguration.Hints.class)
public final class CoordinationAutoConfiguration {

    @Bean
    @ConditionalOnMissingBean
    DistributedLocks delayTaskLocks(RedissonClient client, Keys keys) {
        boolean springTx = ClassUtils.isPresent(
                "org.springframework.transaction.support.TransactionSynchronizationManager",
                getClass().getClassLoader());
        return new RedisLocks(client, keys, springTx ? new Transactions.Spring() : Transactions.NONE);
    }

    @Bean
    @ConditionalOnMissingBean
    DistributedCounters delayTaskCounters(RedissonClient client, Keys keys) throws IOException {
        return new RedisCounters(client, keys);
    }

    static final class Hints implements RuntimeHintsRegistrar {

        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
            hints.resources().registerResource(RedisCounters.SCRIPT);
        }
    }
}
