package io.github.delaytask.sample.order;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.delaytask.DelayTaskAdmin;
import io.github.delaytask.DelayTaskQueue;
import io.github.delaytask.sample.SampleCase;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.simple.JdbcClient;

class OrdersTest extends SampleCase {

    @Autowired
    Orders orders;

    @Autowired
    JdbcClient db;

    @Test
    void unpaidOrderIsConfirmedAndThenClosed() {
        int stock = stock();
        String id = place();

        tester.advance(ofSeconds(60));
        assertThat(messages()).containsExactly("Thank you for ordering: book");
        assertThat(status(id)).isEqualTo("OPEN");

        tester.advance(ofMinutes(29));
        assertThat(status(id)).isEqualTo("CLOSED");
        assertThat(send("POST", "/orders/" + id + "/payment").statusCode()).isEqualTo(409);

        orders.confirm(new Orders.Confirmation(id));
        orders.close(new Orders.Timeout(id));
        assertThat(messages()).hasSize(1);
        assertThat(stock()).isEqualTo(stock);
    }

    @Test
    void payingCancelsTheClosing(@Autowired DelayTaskQueue<Orders.Timeout> timeouts) {
        String id = place();
        assertThat(tester.pending(timeouts)).hasSize(1);

        json("POST", "/orders/" + id + "/payment");

        assertThat(tester.pending(timeouts)).isEmpty();
        orders.close(new Orders.Timeout(id));
        assertThat(status(id)).isEqualTo("PAID");
    }

    @Test
    void rolledBackOrderLeavesNoTask() {
        assertThat(send("POST", "/orders?item=unicorn&user=" + user).statusCode())
                .isEqualTo(409);

        assertThat(tester.pending()).noneMatch(task -> task.queue().startsWith("order-"));
    }

    @Test
    void messagesLeaveAtFiveASecond(@Autowired DelayTaskAdmin admin) {
        admin.pause("order-confirmation");
        race(11, n -> place());
        tester.advance(ofMinutes(2));
        Instant resumed = tester.clock().instant();

        admin.resume("order-confirmation");
        await().atMost(ofMinutes(1)).until(() -> {
            tester.advance(ofMillis(300));
            return messages().size() == 11;
        });

        assertThat(tester.clock().instant()).isAfter(resumed.plusSeconds(2));
    }

    private String place() {
        return json("POST", "/orders?item=book&user=" + user).get("id").asString();
    }

    private String status(String id) {
        return json("GET", "/orders/" + id).get("status").asString();
    }

    private int stock() {
        return db.sql("select units from stock where item = 'book'")
                .query(Integer.class)
                .single();
    }
}
