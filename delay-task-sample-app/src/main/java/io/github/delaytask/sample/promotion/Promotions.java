package io.github.delaytask.sample.promotion;

import io.github.delaytask.DelayListener;
import java.time.Clock;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.util.Assert;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Keeps each product's starting price, the lowest on offer, cached in its row. */
@RestController
@RequestMapping("/promotions")
class Promotions {

    record Product(String name, int listPrice, int startingPrice) {}

    private final JdbcClient db;
    private final SalePlanner planner;
    private final Clock clock;

    Promotions(JdbcClient db, SalePlanner planner, Clock clock) {
        this.db = db;
        this.planner = planner;
        this.clock = clock;
    }

    @GetMapping("/{product}")
    Product get(@PathVariable String product) {
        return db.sql("select name, list_price, starting_price from product where name = ?")
                .param(product)
                .query(Product.class)
                .optional()
                .orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND, "There is no such product"));
    }

    @PostMapping("/{product}/sales")
    @Transactional
    Map<String, String> addSale(
            @PathVariable String product,
            @RequestParam int price,
            @RequestParam Instant start,
            @RequestParam Instant end) {
        Assert.isTrue(price > 0 && price < get(product).listPrice(), "price must be above 0 and below the list price");
        Assert.isTrue(start.isBefore(end), "start must be before end");
        String id = UUID.randomUUID().toString();
        db.sql("insert into sale values (?, ?, ?, ?, ?)")
                .params(id, product, price, start, end)
                .update();
        planner.planSale(id);
        return Map.of("id", id);
    }

    @PostMapping("/plan")
    Map<String, Long> planAgain() {
        return Map.of("scheduled", planner.planFrom(clock.instant()));
    }

    /** Prices as of the latest edge seen, so one that comes late or twice cannot bring an old price back. */
    @DelayListener("sale-edge")
    @Transactional
    void reprice(SalePlanner.Edge edge) {
        db.sql("update product set priced_at = greatest(priced_at, ?) where name = ?")
                .params(edge.at(), edge.product())
                .update();
        db.sql("""
                update product p set starting_price = coalesce((
                    select min(s.price) from sale s
                    where s.product = p.name and s.starts_at <= p.priced_at and p.priced_at < s.ends_at), list_price)
                where name = ?""").param(edge.product()).update();
    }
}
