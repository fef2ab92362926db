package io.github.delaytask.autoconfigure;

import io.github.delaytask.actuate.HealthCheck;
import io.github.delaytask.store.Stores;
import io.github.delaytask.worker.Consumers;
import org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Adds the health indicator {@code delaytasks}, in the types of whichever Boot is there. */
@AutoConfiguration(after = DelayTaskAutoConfiguration.class)
@ConditionalOnBean(Stores.class)
public final class DelayTaskHealthAutoConfiguration {

    private static final String NAME = "delaytasks";
    private static final String BEAN = NAME + "HealthIndicator";

    @Bean
    HealthCheck delayTaskHealthCheck(Stores stores, Consumers consumers) {
        return new HealthCheck(stores, consumers::silences);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(HealthIndicator.class)
    static final class OnBoot3 {

        @Bean(BEAN)
        @ConditionalOnEnabledHealthIndicator(NAME)
        @ConditionalOnMissingBean(name = BEAN)
        HealthIndicator indicator(HealthCheck check) {
            return () -> {
                HealthCheck.Report report = check.check();
                return Health.status(report.status())
                        .withDetails(report.details())
                        .build();
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(org.springframework.boot.health.contributor.HealthIndicator.class)
    @ConditionalOnMissingClass("org.springframework.boot.actuate.health.HealthIndicator")
    static final class OnBoot4 {

        @Bean(BEAN)
        @org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator(NAME)
        @ConditionalOnMissingBean(name = BEAN)
        org.springframework.boot.health.contributor.HealthIndicator indicator(HealthCheck check) {
            return () -> {
                HealthCheck.Report report = check.check();
                return org.springframework.boot.health.contributor.Health.status(report.status())
                        .withDetails(report.details())
                        .build();
            };
        }
    }
}
