package io.freshet.runtime;

import com.google.common.base.Throwables;
import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import io.freshet.engine.FreshetException;
import io.freshet.iceberg.catalog.ControlTable;
import io.freshet.iceberg.catalog.Lake;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Two processes that want the lease, and a seeded schedule of faults before and after each of their calls. */
final class Chaos implements AutoCloseable {
    private static final long LEASE_MILLIS = Duration.ofSeconds(31).toMillis();
    private static final long STALL_MILLIS = 600;
    private static final long OUTAGE_MILLIS = 900;
    private static final int DEEPEST_STALL = 2;
    private static final int CALLS_UNTIL_LANDING = 30;
    private static final Pattern MAY_BE_LATE = Pattern.compile("before (commit|close|deleteFile) ");
    private static final Pattern EXPECTED = Pattern.compile(
            "injected fault|is dead|another statement|lost the lease|is still backfilling|is catching up|has yet to start");

    /** What can happen to a call. */
    enum Fault {
        FAILURE,
        LOST_REPLY,
        /** It fails, and takes effect some calls later. */
        LATE,
        /** It fails, and so do all like it for a while. */
        OUTAGE,
        /** It takes long, and the rest of its process goes on. */
        HANG,
        /** Its process stands still until the lease has run out. */
        FREEZE,
        DEATH
    }

    private static final List<Fault> ODDS = List.of(
            Fault.FAILURE,
            Fault.FAILURE,
            Fault.FAILURE,
            Fault.FAILURE,
            Fault.LATE,
            Fault.LATE,
            Fault.OUTAGE,
            Fault.HANG,
            Fault.FREEZE,
            Fault.DEATH);

    final Multiset<Fault> struck = EnumMultiset.create(Fault.class);
    /** The statements and faults so far, for the report of a failure. */
    final List<String> diary = new ArrayList<>();

    private final Thread thread = Thread.currentThread();
    private final World world;
    private final Random random;
    private final Runnable duringStalls;
    private final boolean transactional;
    private final List<World.Node> processes = new ArrayList<>();
    private final List<Faults> everyones = new ArrayList<>();
    private final Map<String, Long> downUntil = new HashMap<>();
    private World.Node poller;
    private int intensity;
    private int stalls;
    private volatile boolean poolFails;

    /**
     * Starts no process yet.
     *
     * @param intensity at 1, about a third of a table's commits are struck, and one in 150 calls to files
     * @param duringStalls what else happens while a call hangs or a process is frozen
     */
    Chaos(World world, int intensity, Runnable duringStalls) {
        this.world = world;
        this.intensity = intensity;
        this.duringStalls = duringStalls;
        random = world.random;
        transactional = random.nextBoolean();
        try (Lake lake = world.lakeOf("")) {
            // Only a table that a process has loaded, not one that it has made, is subject to its faults.
            ControlTable.open(lake, "default");
        }
    }

    void replaceTheDead() {
        while (processes.size() < 2 || processes.stream().anyMatch(process -> process.faults.dead())) {
            processes.stream().filter(process -> process.faults.dead()).toList().forEach(this::kill);
            if (processes.size() < 2) {
                start(random.nextInt(5) == 0, 1 + random.nextInt(3));
            }
        }
    }

    private void kill(World.Node process) {
        process.kill();
        processes.remove(process);
    }

    private void start(boolean clustered, int parallelism) {
        World.Node process = world.new Node();
        process.clustered = clustered;
        process.stepRows = 1 + random.nextInt(random.nextBoolean() ? 3 : 20);
        process.faults.transactional = transactional;
        process.faults.set(call -> strike(process, call));
        everyones.add(process.faults);
        try {
            processes.add(process.open("parallelism", "" + parallelism, "checkpoint.interval", "500ms"));
            process.execute("SET background_ddl = true");
        } catch (FreshetException e) {
            requireExpected(e);
            process.faults.die();
            // The outage that kept it from starting ends only as time passes.
            world.tick();
        }
    }

    /** Runs a statement in either process. If it fails, a fault must be the reason, and its outcome is unknown. */
    Optional<Result> attempt(String sql) {
        return attempt(sql, process -> process.execute(sql));
    }

    <T> Optional<T> attempt(String what, Function<World.Node, T> work) {
        if (intensity > 0) {
            replaceTheDead();
        }
        return attemptIn(processes.get(intensity == 0 ? 0 : random.nextInt(processes.size())), what, work);
    }

    /** Runs a statement in the process that has made the last read of a database's log, and so sees every step. */
    Optional<Result> attemptInPoller(String sql) {
        return poller == null || poller.faults.dead()
                ? Optional.empty()
                : attemptIn(poller, sql, process -> process.execute(sql));
    }

    private <T> Optional<T> attemptIn(World.Node process, String what, Function<World.Node, T> work) {
        note(process, what);
        try {
            return Optional.of(work.apply(process));
        } catch (FreshetException e) {
            note(process, "failed: " + e.getMessage());
            requireExpected(e);
            return Optional.empty();
        }
    }

    private static void requireExpected(FreshetException failure) {
        if (!EXPECTED.matcher(Throwables.getStackTraceAsString(failure)).find()) {
            throw failure;
        }
    }

    /** Lets every call that is late take effect. */
    void landAll() {
        for (Faults faults : everyones) {
            while (faults.land()) {
                diary.add("a late call lands");
            }
        }
    }

    /** Ends the faults, waits out every back-off, and gives one of the processes. */
    World.Node calm() {
        intensity = 0;
        downUntil.clear();
        diary.add("calm");
        replaceTheDead();
        world.skip(LEASE_MILLIS);
        world.run(STALL_MILLIS);
        landAll();
        return processes.get(0);
    }

    /** Kills all processes, and gives a new one that runs its stages in the other way than the first did. */
    World.Node handOver() {
        boolean clustered = processes.get(0).clustered;
        close();
        world.skip(LEASE_MILLIS);
        diary.add("handed over");
        start(!clustered, 1 + random.nextInt(3));
        return processes.get(0);
    }

    private void strike(World.Node process, String call) {
        if (intensity == 0) {
            return;
        }
        if (Thread.currentThread() != thread) {
            // Iceberg reads manifests in a pool, whose calls come in any order and so must not draw numbers.
            if (poolFails) {
                throw Faults.injected(call);
            }
            return;
        }
        if (call.equals("after change")) {
            poller = process;
        }
        poolFails = random.nextInt(100) < intensity;
        if (random.nextInt(CALLS_UNTIL_LANDING) == 0) {
            everyones.stream().filter(Faults::land).findFirst().ifPresent(any -> diary.add("a late call lands"));
        }
        String kind = call.contains("/") ? call.substring(0, call.indexOf('/')) : call;
        if (world.nowMillis() < downUntil.getOrDefault(kind, 0L)) {
            throw Faults.injected(call);
        }
        if (random.nextInt(rarity(call)) < intensity) {
            suffer(process, call, kind, ODDS.get(random.nextInt(ODDS.size())));
        }
    }

    /** The calls of a schedule are mostly polls, but those that matter are the commits. */
    private static int rarity(String call) {
        boolean control = call.contains(".control_");
        if (call.contains(" commit ")) {
            return control ? 30 : 6;
        }
        if (Stream.of(" deliver", " read", " change").anyMatch(call::endsWith)) {
            return 16;
        }
        return control && call.contains(" refresh ") ? 1200 : 300;
    }

    private void suffer(World.Node process, String call, String kind, Fault drawn) {
        boolean stall = drawn == Fault.HANG || drawn == Fault.FREEZE;
        Fault fault = drawn;
        if (drawn == Fault.FAILURE
                || (drawn == Fault.LATE && !MAY_BE_LATE.matcher(call).lookingAt())
                || (stall && stalls == DEEPEST_STALL)) {
            fault = call.startsWith("after") ? Fault.LOST_REPLY : Fault.FAILURE;
        }
        struck.add(fault);
        note(process, fault + " " + call.replaceFirst("file:.*/(.*/.*/)", "$1"));
        switch (fault) {
            case LATE -> throw Faults.late(call);
            case OUTAGE -> {
                downUntil.put(kind, world.nowMillis() + OUTAGE_MILLIS);
                throw Faults.injected(call);
            }
            case HANG -> hang(process, call);
            case FREEZE -> process.frozen(() -> stall(LEASE_MILLIS));
            case DEATH -> {
                process.faults.die();
                world.skip(LEASE_MILLIS);
            }
            default -> throw Faults.injected(call);
        }
    }

    /** A call to the control table holds a lock that the coordinator needs. */
    private void hang(World.Node process, String call) {
        if (call.contains(".control_") || call.contains("/definitions/")) {
            process.frozen(() -> stall(0));
        } else {
            process.hanging(() -> stall(0));
        }
    }

    private void stall(long skippedMillis) {
        stalls++;
        world.skip(skippedMillis);
        duringStalls.run();
        world.run(STALL_MILLIS + random.nextInt((int) STALL_MILLIS));
        stalls--;
        diary.add("the stall ends");
    }

    private void note(World.Node process, String event) {
        diary.add("process " + everyones.indexOf(process.faults) + ": " + event);
    }

    @Override
    public void close() {
        List.copyOf(processes).forEach(this::kill);
    }
}
