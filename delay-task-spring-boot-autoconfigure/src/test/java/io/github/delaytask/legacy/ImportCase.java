package io.github.delaytask.legacy;

import static io.github.delaytask.testing.Patience.awaiting;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.delaytask.DelayListener;
import io.github.delaytask.DelayTask;
import io.github.delaytask.DelayTaskAdmin;
import io.github.delaytask.QueueStats;
import io.github.delaytask.autoconfigure.DelayTaskAutoConfiguration;
import io.github.delaytask.autoconfigure.ImportAutoConfiguration;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.redisson.api.RDelayedQueue;
import org.redisson.api.RQueue;
import org.redisson.api.RedissonClient;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;

/** An old application's real {@code RDelayedQueue}, and new applications that import it into the queue "reminders". */
@SuppressWarnings("deprecation") // RDelayedQueue is what there is to import.
@ExtendWith(OutputCaptureExtension.class)
abstract class ImportCase {

    static final String QUEUE = "redisson.delay.queues.reminders.";

    final String namespace = UUID.randomUUID().toString();
    final Inbox inbox = new Inbox();
    String from = "remind-" + UUID.randomUUID();
    private final List<RDelayedQueue<?>> movers = new ArrayList<>();

    record Reminder(long user, String text) implements Serializable {}

    static final class Inbox {
        final Queue<DelayTask<Object>> tasks = new ConcurrentLinkedQueue<>();

        @DelayListener("reminders")
        void receive(DelayTask<Object> task) {
            tasks.add(task);
        }

        List<Object> payloads() {
            return tasks.stream().map(DelayTask::payload).toList();
        }

        void await(Object... payloads) {
            awaiting("the tasks").untilAsserted(() -> assertThat(payloads()).containsExactlyInAnyOrder(payloads));
        }
    }

    @AfterEach
    void stopMovers() {
        movers.forEach(RDelayedQueue::destroy);
        movers.clear();
    }

    <T> RDelayedQueue<T> delayed(RQueue<T> destination, RedissonClient client) {
        RDelayedQueue<T> queue = client.getDelayedQueue(destination);
        movers.add(queue);
        return queue;
    }

    <T> RDelayedQueue<T> delayed(RedissonClient client) {
        return delayed(client.getQueue(from), client);
    }

    ApplicationContextRunner application(RedissonClient client, Class<?> payloadType) {
        return application(client).withPropertyValues(QUEUE + "payload-type=" + payloadType.getName());
    }

    ApplicationContextRunner application(RedissonClient client) {
        return new ApplicationContextRunner()
                .withConfiguration(
                        AutoConfigurations.of(DelayTaskAutoConfiguration.class, ImportAutoConfiguration.class))
                .withBean(RedissonClient.class, () -> client, bean -> bean.setDestroyMethodName(""))
                .withBean(Inbox.class, () -> inbox)
                .withPropertyValues("redisson.delay.namespace=" + namespace, QUEUE + "import-from=" + from);
    }

    /** Waits until no entry is left in the old keys or in a held batch. */
    void awaitImported(RedissonClient client) {
        awaiting("the end of the import")
                .until(() -> client.getKeys()
                                .countExists(
                                        from,
                                        key("redisson_delay_queue"),
                                        key("redisson_delay_queue_timeout"),
                                        key(namespace + ":import-held"))
                        == 0);
    }

    int rejected(RedissonClient client) {
        return client.getList(key(namespace + ":import-rejected")).size();
    }

    String key(String prefix) {
        return from.contains("{") ? prefix + ":" + from : prefix + ":{" + from + "}";
    }

    static QueueStats stats(ApplicationContext context) {
        return context.getBean(DelayTaskAdmin.class).stats("reminders");
    }

    static void awaitIdle(ApplicationContext context) {
        awaiting("an empty queue").until(() -> stats(context), stats -> stats.pending() + stats.running() == 0);
    }
}
