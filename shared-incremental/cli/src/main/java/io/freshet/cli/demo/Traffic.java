package io.freshet.cli.demo;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;

/** An endless series of events. Those of many trucks are shuffled together, so any side of a join may come first. */
final class Traffic {
    static final List<String> TOPICS = List.of("trucks", "drivers", "routes", "loads", "depots", "refuels", "repairs");

    private static final int SHUFFLED_EVENTS = 4_000;

    private final List<Event> pending = new ArrayList<>();
    private final SplittableRandom random = new SplittableRandom(0);
    private int trucks;

    record Event(String topic, ObjectNode json) {}

    Traffic() {
        for (Truck.Depot depot : Truck.DEPOTS) {
            add("depots").put("city", depot.city()).put("docks", depot.docks());
        }
    }

    Event next() {
        while (pending.size() < SHUFFLED_EVENTS) {
            trucks++;
            plan(Truck.of(trucks));
        }
        Collections.swap(pending, random.nextInt(pending.size()), pending.size() - 1);
        return pending.remove(pending.size() - 1);
    }

    /** The events that the trucks begun so far still lack. */
    List<Event> rest() {
        return List.copyOf(pending);
    }

    /** How many trucks have been begun. Their ids count from 1. */
    int trucks() {
        return trucks;
    }

    private void plan(Truck truck) {
        add("trucks", truck).put("model", truck.model()).put("payload_kg", truck.payloadKg());
        add("drivers", truck).put("name", truck.driver());
        add("routes", truck)
                .put("distance_km", truck.distanceKm())
                .put("departure", truck.departure().toString());
        for (Truck.Load load : truck.loads()) {
            add("loads", truck).put("city", load.city()).put("weight_kg", load.weightKg());
        }
        for (Truck.Refuel refuel : truck.refuels()) {
            add("refuels", truck).put("litres", refuel.litres()).put("price", refuel.pricePerLitre());
        }
        for (int cost : truck.repairCosts()) {
            add("repairs", truck).put("cost", cost);
        }
    }

    private ObjectNode add(String topic, Truck truck) {
        return add(topic).put("truck_id", truck.id());
    }

    private ObjectNode add(String topic) {
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        pending.add(new Event(topic, json));
        return json;
    }
}
