package io.github.delaytask.sample.promotion;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.delaytask.DelayTask;
import io.github.delaytask.DelayTaskAdmin;
import io.github.delaytask.DelayTaskQueue;
import io.github.delaytask.sample.SampleCase;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

class PromotionsTest extends SampleCase {

    @Test
    void midnightPlansTheDayAndPlanningAgainRepeatsNothing(
            @Autowired DelayTaskAdmin admin,
            @Autowired DelayTaskQueue<SalePlanner.Edge> edges,
            @Autowired Promotions promotions) {
        LocalDate day = LocalDate.now(tester.clock()).plusDays(2);
        addSale(80, at(day, 8), at(day, 18));
        addSale(50, at(day, 9), at(day, 11));
        assertThat(tester.pending(edges)).isEmpty();

        tester.advanceTo(at(day, 0));
        var planned = tester.pending(edges);
        assertThat(planned)
                .extracting(DelayTask::dueAt)
                .containsExactly(at(day, 8), at(day, 9), at(day, 11), at(day, 18));
        assertThat(price()).isEqualTo(100);
        tester.advanceTo(at(day, 10));
        assertThat(price()).isEqualTo(50);

        tester.advanceTo(at(day, 12));
        assertThat(json("POST", "/promotions/plan").get("scheduled").asInt()).isZero();
        promotions.reprice(planned.get(1).payload());
        assertThat(price()).isEqualTo(80);

        tester.advanceTo(at(day, 18));
        assertThat(price()).isEqualTo(100);
        assertThat(admin.stats("sale-edge").succeeded()).isEqualTo(4);

        addSale(70, at(day, 17), at(day, 19));
        tester.advance(Duration.ZERO);
        assertThat(price()).isEqualTo(70);
    }

    private Instant at(LocalDate day, int hour) {
        return day.atTime(hour, 0).atZone(tester.clock().getZone()).toInstant();
    }

    private void addSale(int price, Instant start, Instant end) {
        json("POST", "/promotions/tea/sales?price=" + price + "&start=" + start + "&end=" + end);
    }

    private int price() {
        return json("GET", "/promotions/tea").get("startingPrice").asInt();
    }
}
