package io.github.delaytask.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.delaytask.DelayListener;
import io.github.delaytask.DelayTaskQueue;
import io.github.delaytask.DelayTaskQueues;
import io.github.delaytask.testing.Applications;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.ParameterizedTypeReference;

class QueueBeansTest {

    private static final String ORDER = Order.class.getCanonicalName();

    private final ApplicationContextRunner runner = Applications.runner();

    record Order(long id) {}

    record ByType(DelayTaskQueue<Order> queue) {}

    record ByGenericType(DelayTaskQueue<List<Order>> queue) {}

    record ByName(
            @Qualifier("orders") DelayTaskQueue<String> orders,
            @Qualifier("短信{1}") DelayTaskQueue<String> messages) {}

    static class OrderListener {
        @DelayListener("heard")
        void on(Order order) {}
    }

    @Test
    void queueIsInjectedByItsPayloadType() {
        runner.withPropertyValues(
                        "redisson.delay.queues.one.payload-type=" + ORDER,
                        "redisson.delay.queues.list.payload-type=java.util.List<" + ORDER + ">",
                        "redisson.delay.queues.texts.payload-type=java.util.List<String>")
                .withBean(ByType.class)
                .withBean(ByGenericType.class)
                .run(context -> {
                    assertThat(context.getBean(ByType.class).queue().name()).isEqualTo("one");
                    assertThat(context.getBean(ByGenericType.class).queue())
                            .isSameAs(context.getBean(DelayTaskQueues.class)
                                    .get("list", new ParameterizedTypeReference<List<Order>>() {}));
                });
    }

    @Test
    void queueIsInjectedByItsNameEvenIfAServiceHasThatName() {
        runner.withPropertyValues(
                        "redisson.delay.queues.orders.payload-type=String",
                        "redisson.delay.queues.短信{1}.payload-type=String")
                .withBean("orders", ByName.class)
                .run(context -> {
                    assertThat(context.getBean(ByName.class).orders().name()).isEqualTo("orders");
                    assertThat(context.getBean(ByName.class).messages().name()).isEqualTo("短信{1}");
                });
    }

    @Test
    void listenersQueueIsABeanThatGivesWayToAConfiguredOne() {
        ApplicationContextRunner application =
                runner.withBean(OrderListener.class).withBean(ByType.class);
        application.run(context ->
                assertThat(context.getBean(ByType.class).queue().name()).isEqualTo("heard"));
        application
                .withPropertyValues("redisson.delay.queues.configured.payload-type=" + ORDER)
                .run(context ->
                        assertThat(context.getBean(ByType.class).queue().name()).isEqualTo("configured"));
    }

    @Test
    void anyQueueCanBeHadButNotWithAContradictingType() {
        runner.withBean(OrderListener.class)
                .withPropertyValues("redisson.delay.queues.maps.payload-type=java.util.Map")
                .run(context -> {
                    DelayTaskQueues queues = context.getBean(DelayTaskQueues.class);
                    assertThat(queues.get("tenant:7", Order.class).name()).isEqualTo("tenant:7");
                    assertThat(queues.get("maps", new ParameterizedTypeReference<Map<String, Long>>() {})
                                    .name())
                            .isEqualTo("maps");
                    assertThatIllegalArgumentException()
                            .isThrownBy(() -> queues.get("maps", String.class))
                            .withMessageContaining("its payload-type is java.util.Map");
                    assertThatIllegalArgumentException()
                            .isThrownBy(() -> queues.get("heard", String.class))
                            .withMessageContaining("its listener reads " + Order.class.getName());
                });
    }

    static class EarlyProducer {
        EarlyProducer(DelayTaskQueues queues) {
            queues.get("heard", String.class);
        }
    }

    @Test
    void queueThatWasTakenBeforeItsListenerIsCheckedToo() {
        runner.withBean(EarlyProducer.class)
                .withBean(OrderListener.class)
                .run(context -> assertThat(context).getFailure().hasMessageContaining("its listener reads"));
    }
}
