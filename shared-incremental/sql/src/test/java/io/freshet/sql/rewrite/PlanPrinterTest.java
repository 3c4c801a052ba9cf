package io.freshet.sql.rewrite;

import static io.freshet.sql.rewrite.Logical.call;
import static io.freshet.sql.rewrite.Logical.equal;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class PlanPrinterTest {
    private final Tables tables = new Tables();

    @Test
    void showsStagesKeysAndState() {
        Logical query = tables.stream("sale", "shop", "amount", "clerk")
                .leftJoin(tables.table("shop", "id", "region", "size"), equal("sale.shop", "shop.id"))
                .where(call(">", "sale.amount", 0))
                .group(List.of("shop.region"), "sum sale.amount")
                .named(List.of("region", "total"));

        assertThat(explain(query)).isEqualTo("""
                Result (region, total): updating, unique key (region)
                -> Aggregate sum(sum(sale.amount)) by (shop.region)
                     stage 4, partitioned by (shop.region), updating
                     state: unbounded, one entry for each group
                   -> Left join of 2 inputs
                        stage 3, partitioned by (sale.shop) = (shop.id), updating
                        state: unbounded, the rows of every input
                      -> Aggregate sum(sale.amount) by (sale.shop)
                           stage 1, partitioned by (sale.shop), updating
                           state: unbounded, one entry for each group
                         -> Filter sale.amount > 0
                            -> Scan public.sale (shop, amount), append-only
                      -> Check the primary key of shop
                           stage 2, partitioned by (shop.id), updating
                           state: unbounded, one entry for each key
                         -> Scan public.shop (id, region), updating""");
    }

    @Test
    void anExtremeIsBoundedOnlyOverAnAppendOnlyInput() {
        assertThat(explain(tables.stream("s", "x").group(List.of(), "max s.x")))
                .contains("at most one row", "one partition", "state: bounded");
        assertThat(explain(tables.view("v", "x").group(List.of(), "max v.x")))
                .contains("state: unbounded, one entry and its distinct values");
    }

    @Test
    void tellsTwoScansOfOneRelationApart() {
        Logical first = tables.stream("s", "k");

        assertThat(explain(first.join(first.named(List.of("other")), equal("s.k", "other"))))
                .contains("(s.k) = (s#2.k)");
    }

    private String explain(Logical query) {
        return String.join("\n", PlanPrinter.print(tables.optimize(query), tables));
    }
}
