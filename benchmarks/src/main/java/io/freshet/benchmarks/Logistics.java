package io.freshet.benchmarks;

import com.google.common.collect.Lists;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * Seven streams joined into 20 columns. Each truck has one driver, trip, refuel and repair, and two loads, each bound
 * for one of 1,000 depots.
 */
final class Logistics implements Workload {
    private static final int TRUCKS = 285_000;
    private static final int DEPOTS = 1_000;
    private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
    private static final List<String> MODELS =
            List.of("Hauler 400", "Hauler 600", "Longline XL", "Cityvan", "Tipper 8x4");
    private static final List<String> NAMES =
            List.of("Amara", "Bo", "Chidi", "Dagny", "Emeka", "Farah", "Goran", "Hana");
    private static final String QUERY = """
            SELECT t.truck, d.driver, d.full_name, d.licence, t.model, t.payload_tons, t.last_seen_in,
                   l.load_code, l.from_city, p.city, p.storage_tons, r.trip_code, r.leaves_at, r.length_km,
                   f.refuel_code, f.refuelled_at, f.litres, m.repair_code, m.repaired_at, m.price
            FROM drivers d
            LEFT JOIN trucks t ON t.truck = d.truck
            JOIN loads l ON l.truck = t.truck
            JOIN trips r ON r.truck = t.truck
            JOIN depots p ON p.city = l.to_city
            JOIN refuels f ON f.truck = t.truck
            JOIN repairs m ON m.truck = t.truck""";

    private final Topic trucks;
    private final Topic drivers;
    private final Topic loads;
    private final Topic depots;
    private final Topic trips;
    private final Topic refuels;
    private final Topic repairs;

    /** At scale 1 there are 1,996,000 events and 570,000 result rows. */
    Logistics(double scale) {
        this(Math.max(1, Math.toIntExact(Math.round(TRUCKS * scale))), 2, 1, 1);
    }

    Logistics(int fleet, int loadsEach, int refuelsEach, int repairsEach) {
        trucks = new Topic(
                "trucks",
                Schema.of(
                        number("truck"),
                        text("model"),
                        number("payload_tons"),
                        number("built_in"),
                        text("last_seen_in")),
                fleet,
                (i, random) -> List.of(
                        i, pick(MODELS, random), random.nextInt(5, 40), random.nextInt(2005, 2026), city(random)));
        drivers = new Topic(
                "drivers",
                Schema.of(number("driver"), text("full_name"), text("licence"), number("truck")),
                fleet,
                (i, random) -> List.of(
                        fleet + i,
                        pick(NAMES, random) + " " + pick(NAMES, random) + "son",
                        "L" + random.nextInt(1_000_000_000),
                        i));
        loads = new Topic(
                "loads",
                Schema.of(text("load_code"), text("from_city"), text("to_city"), number("weight_kg"), number("truck")),
                loadsEach * fleet,
                (i, random) ->
                        List.of("LOAD-" + i, city(random), city(random), random.nextInt(100, 20_000), i / loadsEach));
        depots = new Topic(
                "depots",
                Schema.of(text("depot_code"), text("city"), number("storage_tons")),
                DEPOTS,
                (i, random) -> List.of("DEPOT-" + i, "City " + i, random.nextInt(500, 9_000)));
        trips = new Topic(
                "trips",
                Schema.of(
                        text("trip_code"),
                        number("truck"),
                        number("driver"),
                        time("leaves_at"),
                        time("arrives_at"),
                        number("length_km")),
                fleet,
                (i, random) -> List.of(
                        "TRIP-" + i, i, fleet + i, instant(random), instant(random), random.nextInt(20, 3_000)));
        refuels = new Topic(
                "refuels",
                Schema.of(
                        text("refuel_code"), number("truck"), time("refuelled_at"), number("litres"), text("station")),
                refuelsEach * fleet,
                (i, random) -> List.of(
                        "FUEL-" + i,
                        i / refuelsEach,
                        instant(random),
                        random.nextInt(40, 900),
                        "Station " + random.nextInt(200)));
        repairs = new Topic(
                "repairs",
                Schema.of(text("repair_code"), number("truck"), time("repaired_at"), number("price")),
                repairsEach * fleet,
                (i, random) -> List.of("FIX-" + i, i / repairsEach, instant(random), random.nextInt(50, 12_000)));
    }

    @Override
    public List<Topic> topics() {
        return List.of(trucks, drivers, loads, depots, trips, refuels, repairs);
    }

    @Override
    public String query() {
        return QUERY;
    }

    /** A driver with no truck meets no load, so the outer join needs no case of its own. */
    @Override
    public Fingerprint expected() {
        var byTruck = Stream.of(trucks, loads, trips, refuels, repairs)
                .map(topic -> topic.indexBy("truck"))
                .toList();
        var byCity = depots.indexBy("city");
        Fingerprint result = Fingerprint.EMPTY;
        for (int i = 0; i < drivers.size(); i++) {
            List<Object> driver = drivers.event(i);
            Object truck = drivers.value(driver, "truck");
            for (List<List<Object>> match : Lists.cartesianProduct(
                    byTruck.stream().map(index -> index.apply(truck)).toList())) {
                for (List<Object> depot : byCity.apply(loads.value(match.get(1), "to_city"))) {
                    List<Object> row = new ArrayList<>();
                    select(row, trucks, match.get(0), "truck");
                    select(row, drivers, driver, "driver", "full_name", "licence");
                    select(row, trucks, match.get(0), "model", "payload_tons", "last_seen_in");
                    select(row, loads, match.get(1), "load_code", "from_city");
                    select(row, depots, depot, "city", "storage_tons");
                    select(row, trips, match.get(2), "trip_code", "leaves_at", "length_km");
                    select(row, refuels, match.get(3), "refuel_code", "refuelled_at", "litres");
                    select(row, repairs, match.get(4), "repair_code", "repaired_at", "price");
                    result = result.with(row);
                }
            }
        }
        return result;
    }

    private static void select(List<Object> row, Topic topic, List<Object> event, String... columns) {
        for (String column : columns) {
            row.add(topic.value(event, column));
        }
    }

    private static Field number(String name) {
        return new Field(name, Type.INTEGER);
    }

    private static Field text(String name) {
        return new Field(name, Type.VARCHAR);
    }

    private static Field time(String name) {
        return new Field(name, Type.TIMESTAMPTZ);
    }

    private static String pick(List<String> choices, SplittableRandom random) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static String city(SplittableRandom random) {
        return "City " + random.nextInt(DEPOTS);
    }

    private static Instant instant(SplittableRandom random) {
        return START.plusSeconds(random.nextInt(90 * 86_400));
    }
}
