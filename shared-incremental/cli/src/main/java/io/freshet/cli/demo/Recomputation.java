package io.freshet.cli.demo;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.runtime.Session;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Works out the demo's tables with plain loops over each {@link Truck}, and compares every row. */
final class Recomputation {
    private static final int TRUCKS_AT_ONCE = 20_000;
    private static final DateTimeFormatter TIMESTAMP =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ssx", Locale.ROOT).withZone(ZoneOffset.UTC);

    private Recomputation() {}

    /**
     * Returns the number of rows in a table that holds just the expected rows of trucks 1 to {@code trucks}.
     *
     * @throws FreshetException naming a row that is missing or should not be there
     */
    static long check(Session session, String table, int trucks, Function<Truck, List<String>> expectedRows) {
        long rows = 0;
        for (int first = 1; first <= trucks; first += TRUCKS_AT_ONCE) {
            int last = Math.min(trucks, first + TRUCKS_AT_ONCE - 1);
            Multiset<String> expected = HashMultiset.create();
            IntStream.rangeClosed(first, last).forEach(id -> expected.addAll(expectedRows.apply(Truck.of(id))));
            compare(table, expected, read(session, table, "truck_id >= " + first + " AND truck_id <= " + last));
            rows += expected.size();
        }
        compare(
                table,
                HashMultiset.create(),
                read(session, table, "truck_id IS NULL OR truck_id < 1 OR truck_id > " + trucks));
        return rows;
    }

    static List<String> joined(Truck truck) {
        List<String> rows = new ArrayList<>();
        for (Truck.Load load : truck.loads()) {
            for (Truck.Depot depot : Truck.DEPOTS) {
                if (!depot.city().equals(load.city())) {
                    continue;
                }
                for (Truck.Refuel refuel : truck.refuels()) {
                    for (int cost : truck.repairCosts()) {
                        rows.add(row(
                                truck.id(),
                                truck.model(),
                                truck.driver(),
                                TIMESTAMP.format(truck.departure()),
                                truck.distanceKm(),
                                load.city(),
                                depot.docks(),
                                load.weightKg(),
                                refuel.litres(),
                                cost));
                    }
                }
            }
        }
        return rows;
    }

    static List<String> overview(Truck truck) {
        int cargo = truck.loads().stream().mapToInt(Truck.Load::weightKg).sum();
        BigDecimal fuel = truck.refuels().stream()
                .map(refuel -> refuel.pricePerLitre().multiply(BigDecimal.valueOf(refuel.litres())))
                .reduce(BigDecimal.ZERO, BigDecimal::add)
                .setScale(2, RoundingMode.HALF_UP);
        int repairs = truck.repairCosts().stream().mapToInt(Integer::intValue).sum();
        return List.of(row(
                truck.id(),
                truck.model(),
                truck.driver(),
                truck.distanceKm(),
                cargo,
                100 * cargo / truck.payloadKg(),
                fuel.add(BigDecimal.valueOf(repairs))));
    }

    private static String row(Object... values) {
        return Arrays.toString(values);
    }

    private static Multiset<String> read(Session session, String table, String condition) {
        Multiset<String> rows = HashMultiset.create();
        session.execute("SELECT * FROM " + table + " WHERE " + condition)
                .text(ZoneOffset.UTC)
                .forEach(row -> rows.add(row.toString()));
        return rows;
    }

    private static void compare(String table, Multiset<String> expected, Multiset<String> actual) {
        if (!expected.equals(actual)) {
            throw new FreshetException(
                    ErrorCode.CORRUPT,
                    table + " differs from the recomputation: "
                            + describe(Multisets.difference(expected, actual), "missing") + "; "
                            + describe(Multisets.difference(actual, expected), "unexpected"));
        }
    }

    private static String describe(Multiset<String> rows, String fault) {
        return rows.size() + " " + fault
                + (rows.isEmpty() ? "" : ", such as " + rows.iterator().next());
    }
}
