package io.github.delaytask.coordination;

import io.github.delaytask.DistributedCounters;
import io.github.delaytask.DistributedLocks;
import java.util.UUID;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/** An application with locks and counters, on a client of its own. */
final class Coordination implements AutoCloseable {

    private final AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();

    Coordination(Config config, String namespace) {
        context.registerBean(Keys.class, () -> new Keys(namespace));
        context.registerBean(
                RedissonClient.class, () -> Redisson.create(config), bean -> bean.setDestroyMethodName("shutdown"));
        context.register(CoordinationAutoConfiguration.class);
        context.refresh();
    }

    static String unique() {
        return UUID.randomUUID().toString();
    }

    RedissonClient client() {
        return context.getBean(RedissonClient.class);
    }

    DistributedLocks locks() {
        return context.getBean(DistributedLocks.class);
    }

    DistributedCounters counters() {
        return context.getBean(DistributedCounters.class);
    }

    @Override
    public void close() {
        context.close();
    }
}
