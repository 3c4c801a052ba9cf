package io.freshet.benchmarks;

import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The auction site of the Nexmark benchmark. Of every 50 events, the first is a new person, the next three open
 * auctions, and the rest are bids. They come at 10,000 a second of event time.
 *
 * <p>Half of the bids go to a hot auction, and the rest to one of the last 100. Three quarters of the bids and of the
 * auctions come from a hot person, and the rest from one of the last 1,000. Each hundredth id is hot in its turn.
 */
final class NexmarkEvents {
    private static final int EVENTS = 10_000_000;
    private static final int ROUND = 50;
    private static final int AUCTIONS = 3;
    private static final int BIDS = ROUND - AUCTIONS - 1;
    private static final int EVENTS_PER_MILLISECOND = 10;
    private static final int FIRST_ID = 1000;
    private static final int HOT_STRIDE = 100;
    private static final int OPEN_AUCTIONS = 100;
    private static final int ACTIVE_PEOPLE = 1000;
    /** An event may name a person or an auction that is this many ids in the future. */
    private static final int LEAD = 10;

    private static final int CHANNELS = 10_000;
    private static final String TIME = "date_time";
    private static final LocalDateTime START = LocalDateTime.parse("2026-01-01T07:55:00");
    private static final List<String> HOT_CHANNELS = List.of("Google", "Facebook", "Baidu", "Apple");
    private static final List<String> STATES = List.of("AZ", "CA", "ID", "OR", "WA", "WY");
    private static final List<String> CITIES = List.of(
            "Tucson", "San Diego", "Oakland", "Boise", "Salem", "Eugene", "Tacoma", "Spokane", "Casper", "Laramie");
    private static final List<String> NAMES =
            List.of("Amara", "Bo", "Chidi", "Dagny", "Emeka", "Farah", "Goran", "Hana", "Ivo", "Jun");
    private static final List<String> URLS = IntStream.range(0, CHANNELS + HOT_CHANNELS.size())
            .mapToObj(NexmarkEvents::url)
            .toList();

    private NexmarkEvents() {}

    /** At scale 1 there are ten million events. */
    static List<Topic> topics(double scale) {
        int rounds = Math.max(1, Math.toIntExact(Math.round(scale * EVENTS / ROUND)));
        return List.of(
                new Topic(
                        "person",
                        Schema.of(
                                number("id"),
                                text("name"),
                                text("email_address"),
                                text("credit_card"),
                                text("city"),
                                text("us_state"),
                                time(TIME),
                                text("extra")),
                        rounds,
                        NexmarkEvents::person,
                        TIME),
                new Topic(
                        "auction",
                        Schema.of(
                                number("id"),
                                text("item_name"),
                                text("description"),
                                number("initial_bid"),
                                number("reserve"),
                                time(TIME),
                                time("expires"),
                                number("seller"),
                                number("category"),
                                text("extra")),
                        Math.multiplyExact(rounds, AUCTIONS),
                        NexmarkEvents::auction,
                        TIME),
                new Topic(
                        "bid",
                        Schema.of(
                                number("auction"),
                                number("bidder"),
                                number("price"),
                                text("channel"),
                                text("url"),
                                time(TIME),
                                text("extra")),
                        Math.multiplyExact(rounds, BIDS),
                        NexmarkEvents::bid,
                        TIME));
    }

    /** About 200 bytes of values. */
    private static List<Object> person(int index, SplittableRandom random) {
        return List.of(
                (long) FIRST_ID + index,
                pick(NAMES, random) + " " + pick(NAMES, random) + "son",
                letters(3, 7, random) + "@" + letters(3, 5, random) + ".example",
                random.ints(4, 1000, 10_000).mapToObj(Integer::toString).collect(Collectors.joining(" ")),
                pick(CITIES, random),
                pick(STATES, random),
                timeOf(index, 0),
                letters(106, 158, random));
    }

    /** About 500 bytes of values. On average, it stays open until the next 100 have been opened. */
    private static List<Object> auction(int index, SplittableRandom random) {
        int round = index / AUCTIONS;
        LocalDateTime opens = timeOf(round, 1 + index % AUCTIONS);
        int meanMillis = OPEN_AUCTIONS * ROUND / AUCTIONS / EVENTS_PER_MILLISECOND;
        long initialBid = price(random);
        return List.of(
                (long) FIRST_ID + index,
                letters(3, 20, random),
                letters(3, 100, random),
                initialBid,
                initialBid + price(random),
                opens,
                opens.plus(1L + random.nextInt(2 * meanMillis), ChronoUnit.MILLIS),
                random.nextInt(4) > 0 ? hot(round) : recent(round, ACTIVE_PEOPLE, random),
                random.nextLong(10, 15),
                letters(312, 468, random));
    }

    /** About 100 bytes of values, besides the channel and its address. */
    private static List<Object> bid(int index, SplittableRandom random) {
        int round = index / BIDS;
        int lastAuction = (round + 1) * AUCTIONS - 1;
        int channel = random.nextBoolean() ? CHANNELS + random.nextInt(HOT_CHANNELS.size()) : random.nextInt(CHANNELS);
        return List.of(
                random.nextBoolean() ? hot(lastAuction) : recent(lastAuction, OPEN_AUCTIONS, random),
                random.nextInt(4) > 0 ? hot(round) + 1 : recent(round, ACTIVE_PEOPLE, random),
                price(random),
                channel < CHANNELS ? "channel-" + channel : HOT_CHANNELS.get(channel - CHANNELS),
                URLS.get(channel),
                timeOf(round, 1 + AUCTIONS + index % BIDS),
                letters(54, 82, random));
    }

    private static String url(int channel) {
        SplittableRandom random = new SplittableRandom(channel);
        String page = "https://www.nexmark.example/%s/%s/%s/item.htm?query=1"
                .formatted(letters(3, 5, random), letters(3, 5, random), letters(3, 5, random));
        return channel < CHANNELS && random.nextInt(10) > 0
                ? page + "&channel_id=" + random.nextInt(Integer.MAX_VALUE)
                : page;
    }

    private static long hot(int last) {
        return FIRST_ID + (long) last / HOT_STRIDE * HOT_STRIDE;
    }

    private static long recent(int last, int count, SplittableRandom random) {
        return FIRST_ID + random.nextLong(Math.max(0, last + 1 - count), last + 1L + LEAD);
    }

    /** Cents, spread evenly over six orders of magnitude. */
    private static long price(SplittableRandom random) {
        return Math.round(100 * Math.pow(10, 6 * random.nextDouble()));
    }

    private static LocalDateTime timeOf(int round, int place) {
        return START.plus(((long) round * ROUND + place) / EVENTS_PER_MILLISECOND, ChronoUnit.MILLIS);
    }

    private static String letters(int fewest, int most, SplittableRandom random) {
        byte[] letters = new byte[random.nextInt(fewest, most + 1)];
        random.nextBytes(letters);
        for (int i = 0; i < letters.length; i++) {
            letters[i] = (byte) ('a' + (letters[i] & 0xff) * 26 / 256);
        }
        return new String(letters, java.nio.charset.StandardCharsets.ISO_8859_1);
    }

    private static String pick(List<String> choices, SplittableRandom random) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static Field number(String name) {
        return new Field(name, Type.BIGINT);
    }

    private static Field text(String name) {
        return new Field(name, Type.VARCHAR);
    }

    private static Field time(String name) {
        return new Field(name, Type.TIMESTAMP);
    }
}
