package io.freshet.cli.demo;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * All that ever happens to one truck, which follows from its id alone. Some trucks lack a kind of event, and some loads
 * go to a city with no depot, so that the joins have rows to leave out.
 */
record Truck(
        int id,
        String model,
        int payloadKg,
        String driver,
        int distanceKm,
        Instant departure,
        List<Load> loads,
        List<Refuel> refuels,
        List<Integer> repairCosts) {
    static final List<Depot> DEPOTS = List.of(
            new Depot("Antwerp", 14),
            new Depot("Basel", 6),
            new Depot("Gdansk", 9),
            new Depot("Genoa", 11),
            new Depot("Hamburg", 18),
            new Depot("Lyon", 8),
            new Depot("Porto", 5),
            new Depot("Vienna", 7));

    private static final String CITY_WITHOUT_DEPOT = "Turku";
    private static final Instant FIRST_DEPARTURE = Instant.parse("2026-01-05T06:00:00Z");
    private static final List<String> MODELS = List.of("Ibex 12", "Ibex 18", "Bison 24", "Bison 30", "Heron E");
    private static final List<String> GIVEN_NAMES =
            List.of("Ada", "Bram", "Chiara", "Dario", "Eva", "Femi", "Greta", "Hugo", "Ines", "Jonas");
    private static final List<String> SURNAMES =
            List.of("Novak", "Silva", "Meyer", "Rossi", "Dubois", "Jansen", "Kowal", "Berg");

    record Depot(String city, int docks) {}

    record Load(String city, int weightKg) {}

    record Refuel(int litres, BigDecimal pricePerLitre) {}

    static Truck of(int id) {
        SplittableRandom random = new SplittableRandom(id);
        int model = random.nextInt(MODELS.size());
        return new Truck(
                id,
                MODELS.get(model),
                12_000 + 3_000 * model,
                pick(random, GIVEN_NAMES) + " " + pick(random, SURNAMES),
                random.nextInt(80, 1_800),
                FIRST_DEPARTURE.plusSeconds(id),
                some(
                        random,
                        4,
                        () -> new Load(
                                random.nextInt(20) == 0
                                        ? CITY_WITHOUT_DEPOT
                                        : pick(random, DEPOTS).city(),
                                random.nextInt(400, 3_000))),
                some(
                        random,
                        3,
                        () -> new Refuel(random.nextInt(60, 400), BigDecimal.valueOf(random.nextInt(1_450, 1_950), 3))),
                some(random, 2, () -> random.nextInt(40, 2_500)));
    }

    private static <T> T pick(SplittableRandom random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static <T> List<T> some(SplittableRandom random, int most, Supplier<T> maker) {
        int count = random.nextInt(20) == 0 ? 0 : random.nextInt(1, most + 1);
        return Stream.generate(maker).limit(count).toList();
    }
}
