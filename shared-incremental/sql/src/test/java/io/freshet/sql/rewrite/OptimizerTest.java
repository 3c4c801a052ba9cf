package io.freshet.sql.rewrite;

import static io.freshet.sql.rewrite.Logical.and;
import static io.freshet.sql.rewrite.Logical.call;
import static io.freshet.sql.rewrite.Logical.equal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.engine.FreshetException;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.PlanNode.Join;
import io.freshet.engine.plan.PlanNode.JoinSide;
import io.freshet.engine.plan.PlanNode.Project;
import io.freshet.engine.plan.PlanNode.Scan;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OptimizerTest {
    private final Tables tables = new Tables();
    private final Logical a = tables.stream("a", "k", "x", "y");
    private final Logical b = tables.stream("b", "k", "x", "y");
    private final Logical c = tables.stream("c", "k", "x", "big");
    private final Logical d = tables.stream("d", "k", "x", "big");
    private final Logical ab = a.join(b, equal("a.k", "b.k"));
    private final Logical aLeftB = a.leftJoin(b, equal("a.k", "b.k"));

    @Test
    void sevenStreamsBecomeASmallJoinUnderOneWideAppendOnlyJoin() {
        Logical query = tables.stream("crew", "id", "van")
                .leftJoin(tables.stream("van", "id", "seats"), equal("crew.van", "van.id"))
                .join(tables.stream("parcel", "van", "town"), equal("van.id", "parcel.van"))
                .join(tables.stream("trip", "van"), equal("trip.van", "van.id"))
                .join(tables.stream("depot", "town"), equal("parcel.town", "depot.town"))
                .join(tables.stream("charge", "van"), equal("charge.van", "van.id"))
                .join(tables.stream("repair", "van"), equal("repair.van", "van.id"))
                .select("van.id", "crew.id", "depot.town");

        Plan plan = tables.optimize(query);

        assertThat(shape(query)).isEqualTo("join(crew, van, join(parcel, depot), trip, charge, repair)");
        assertThat(plan.appendOnly()).isTrue();
        assertThat(((Join) plan.root()).sides()).allMatch(JoinSide::appendOnly);
    }

    @Test
    void constantsAreFoldedUnlessTheyFail() {
        assertThat(explain(a.select(call("+", "a.x", call("*", 2, 3))))).contains("Project (a.x + 6)");
        assertThat(explain(a.select(call("/", 1, 0)))).contains("Project (1 / 0)");
        assertThat(shape(a.where(call("or", equal("a.x", 1), call("<", 1, 2))))).isEqualTo("a");
    }

    @Test
    void projectionsMergeUnlessACallWouldRunTwice() {
        Logical inner = a.select(call("+", "a.x", 1));

        assertThat(explain(inner.select(call("*", "$0", 2)))).containsOnlyOnce("Project");
        assertThat(explain(inner.select(call("*", "$0", "$0")))).contains("Project (a.x + 1)");
    }

    @Test
    void aDeepChainOfProjectionsDoesNotGrowExponentially() {
        Logical query = ab.select(call("coalesce", "a.x", "b.x"), "a.k");
        for (int level = 0; level < 100; level++) {
            query = query.select(call("coalesce", "$0", "$0"), "a.k");
        }

        assertThat(explain(query.where(equal("$0", 1)).leftJoin(c, equal("a.k", "c.k")))
                        .length())
                .isLessThan(100_000);
    }

    @Test
    void filtersReachTheScansThroughJoinsUnionsAndGroupKeys() {
        assertThat(shape(ab.where(and(equal("a.x", 1), equal("b.x", 2))))).isEqualTo("join(filter(a), filter(b))");
        assertThat(shape(a.unionAll(b).where(equal("a.x", 1)))).isEqualTo("union(filter(a), filter(b))");
        assertThat(shape(a.group(List.of("a.k"), "count").where(and(equal("count", 1), equal("a.k", 1)))))
                .isEqualTo("filter(aggregate(filter(a)))");
    }

    @Test
    void filtersStayAboveAggregatesWhoseGroupsTheyWouldChange() {
        Logical floats = tables.stream("f", "ratio").group(List.of("f.ratio"), "count");

        assertThat(shape(a.group(List.of(), "count").where(equal(1, 2)))).isEqualTo("filter(aggregate(a))");
        assertThat(shape(floats.where(equal("f.ratio", 0)))).isEqualTo("filter(aggregate(f))");
    }

    @Test
    void anOuterJoinKeepsTheConditionsThatDecidePadding() {
        Logical query = a.leftJoin(b, and(equal("a.k", "b.k"), equal("a.x", 1), equal("b.x", 2)));

        assertThat(shape(query.where(call("is_null", "b.y")))).isEqualTo("filter(join(a, ?filter(b)))");
        assertThat(explain(query)).contains("condition: a.x = 1");
    }

    @Test
    void aConditionThatCanFailSeesOnlyJoinedRows() {
        Object risky = equal(call("/", 10, "a.x"), 1);

        assertThat(shape(ab.where(risky))).isEqualTo("filter(join(a, b))");
        assertThat(shape(ab.join(c, equal(call("/", 10, "a.x"), "c.k")))).isEqualTo("join(join(a, b), c)");
        assertThat(explain(a.join(b, and(equal("a.k", "b.k"), equal(call("/", 10, "a.x"), "b.x")))))
                .contains("partitioned by (a.k) = (b.k)", "Filter (10 / a.x) = b.x");
    }

    @Test
    void aKeyThatCanFailKeepsItsGuard() {
        Object on = and(call("<>", "a.x", 0), equal(call("/", 10, "a.x"), "b.k"));

        assertThat(shape(a.join(b, on))).isEqualTo("join(filter(a), b)");
        assertThat(explain(a.leftJoin(b, on)))
                .contains("partitioned by (CASE WHEN (a.x <> 0) IS TRUE THEN 10 / a.x ELSE NULL END) = (b.k)");
    }

    @Test
    void outerJoinsNarrowWhereNullsAreRejected() {
        Logical full = a.fullJoin(b, equal("a.k", "b.k"));

        assertThat(shape(aLeftB.where(call("or", equal("b.x", 1), equal("b.y", 1)))))
                .isEqualTo("join(a, filter(b))");
        assertThat(shape(aLeftB.where(call("or", equal("b.x", 1), equal("a.y", 1)))))
                .isEqualTo("filter(join(a, ?b))");
        assertThat(shape(aLeftB.where(equal(call("coalesce", "b.x", 0), 0)))).isEqualTo("filter(join(a, ?b))");
        assertThat(shape(full.where(call("not", call("is_null", "a.x"))))).isEqualTo("join(filter(a), ?b)");
        assertThat(shape(aLeftB.group(List.of("b.x"), "count").join(c, equal("b.x", "c.k"))))
                .isEqualTo("join(aggregate(join(aggregate(a), b)), c)");
    }

    @Test
    void equalitiesInWhereBecomeKeysAndTheRestAFilter() {
        Logical query =
                a.cross(b).cross(c).where(and(equal("a.k", "c.k"), equal("b.k", "c.k"), call("<", "a.x", "b.x")));

        assertThat(shape(query)).isEqualTo("filter(join(a, b, c))");
        assertThat(explain(query)).contains("partitioned by (a.k) = (b.k) = (c.k)", "Filter a.x < b.x");
    }

    @Test
    void outerSidesOnOneKeyShareAJoin() {
        assertThat(shape(aLeftB.leftJoin(c, equal("a.k", "c.k")).join(d, equal("d.k", "a.k"))))
                .isEqualTo("join(a, ?b, ?c, d)");
        assertThat(shape(a.leftJoin(c, equal("a.k", "c.big")).leftJoin(d, equal("a.k", "d.big"))))
                .isEqualTo("join(a, ?c, ?d)");
        assertThat(shape(a.leftJoin(b, and(equal("a.k", "b.k"), equal("a.x", "b.x")))
                        .leftJoin(c, and(equal("a.x", "c.x"), equal("a.k", "c.k")))))
                .isEqualTo("join(a, ?b, ?c)");
        assertThat(shape(a.fullJoin(b, equal("a.k", "b.k")).fullJoin(c, equal(call("coalesce", "a.k", "b.k"), "c.k"))))
                .isEqualTo("join(?a, ?b, ?c)");
    }

    @Test
    void outerJoinsStayApartWhereOneJoinWouldMeanSomethingElse() {
        assertThat(shape(aLeftB.leftJoin(c, equal("b.k", "c.k")))).isEqualTo("join(join(a, ?b), ?c)");
        assertThat(shape(c.leftJoin(ab, equal("c.k", "a.k")))).isEqualTo("join(c, ?join(a, b))");
        assertThat(shape(aLeftB.leftJoin(c, and(equal("a.k", "c.k"), call("<", "a.x", "c.x")))))
                .isEqualTo("join(join(a, ?b), ?c)");
    }

    @Test
    void scansReadOnlyTheColumnsInUse() {
        Plan plan = tables.optimize(ab.group(List.of("a.y"), "max b.x", "count").select("count"));

        assertThat(plan.scans()).map(Scan::columns).containsExactly(List.of(0, 2), List.of(0));
        assertThat(tables.optimize(a.group(List.of(), "count")).scans().get(0).columns())
                .isEmpty();
    }

    @Test
    void aKeyIsCheckedBelowFiltersAndEvenIfUnused() {
        Logical query = tables.table("t", "id", "x", "y").where(equal("t.y", 1)).select("t.y");

        assertThat(shape(query)).isEqualTo("filter(keycheck(t))");
        assertThat(tables.optimize(query).scans().get(0).columns()).containsExactly(0, 2);
    }

    @Test
    void onlyResultsThatCannotLoseARowAreAppendOnly() {
        assertThat(tables.optimize(ab.group(List.of("a.x"))).appendOnly()).isTrue();
        assertThat(tables.optimize(a.group(List.of("a.x"), "count")).appendOnly())
                .isFalse();
        assertThat(tables.optimize(aLeftB).appendOnly()).isFalse();
        assertThat(tables.optimize(a.unionAll(tables.view("v", "k", "x", "y"))).appendOnly())
                .isFalse();
    }

    @Test
    void keysSurviveLookupsAndGrouping() {
        Logical v = tables.view("v", "id", "x");
        Logical w = tables.view("w", "id", "x");

        assertThat(tables.optimize(v.leftJoin(w, equal("v.x", "w.id"))).key()).containsExactly(0);
        assertThat(tables.optimize(v.join(w, equal("v.x", "w.x"))).key()).containsExactly(0, 2);
        assertThat(tables.optimize(v.join(w, equal("v.id", "w.id")).select("v.x", "w.id"))
                        .key())
                .containsExactly(1);
        assertThat(tables.optimize(v.group(List.of("v.x", "v.id"), "count")).key())
                .containsExactly(1);
        assertThat(tables.optimize(a.group(List.of(), "count")).key()).isEmpty();
        assertThat(tables.optimize(v.join(a, equal("v.id", "a.k"))).key()).isNull();
        assertThat(tables.optimize(v.fullJoin(w, equal("v.id", "w.id"))).key()).isNull();
    }

    @Test
    void sixtyFourInputsArePlannedAndOneMoreIsRefused() {
        Logical chain = tables.view("t0", "id", "next");
        for (int input = 1; input < 64; input++) {
            chain = chain.leftJoin(
                    tables.view("t" + input, "id", "next"), equal("t" + (input - 1) + ".next", "t" + input + ".id"));
        }
        Logical tooMany = chain.cross(a);

        assertThat(tables.optimize(chain).key()).containsExactly(0);
        assertThatThrownBy(() -> tables.optimize(tooMany))
                .isInstanceOf(FreshetException.class)
                .hasMessageContaining("65 inputs, and the limit is 64");
    }

    private String explain(Logical query) {
        return String.join("\n", PlanPrinter.print(tables.optimize(query), tables));
    }

    /** The optimized tree without its projections. An optional side is marked with {@code ?}. */
    private String shape(Logical query) {
        return shape(tables.optimize(query).root());
    }

    private static String shape(PlanNode node) {
        if (node instanceof Scan scan) {
            return scan.relationId();
        }
        if (node instanceof Project project) {
            return shape(project.input());
        }
        Stream<String> inputs = node instanceof Join join
                ? join.sides().stream().map(side -> (side.optional() ? "?" : "") + shape(side.input()))
                : node.inputs().stream().map(OptimizerTest::shape);
        return node.getClass().getSimpleName().toLowerCase(Locale.ROOT)
                + inputs.collect(Collectors.joining(", ", "(", ")"));
    }
}
