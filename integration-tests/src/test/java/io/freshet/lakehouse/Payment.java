package io.freshet.lakehouse;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One event of the payments article, and its views worked out without Freshet. */
record Payment(
        String id, String merchant, String customer, BigDecimal amount, String status, String region, long seconds) {
    static final String RAW = "payment_id merchant_id customer_id amount status region created_at";
    static final String HOURLY = "merchant_id region hour_bucket tx_count total_volume failed_count unique_customers";
    static final String SIGNALS =
            "customer_id window_start tx_count_5min volume_5min distinct_merchants distinct_regions is_suspicious";
    private static final long START = Instant.parse("2025-03-01T09:50:00Z").getEpochSecond();

    static Payment random(Random random, int number) {
        return new Payment(
                "p" + number,
                "m" + random.nextInt(5),
                "c" + random.nextInt(8),
                BigDecimal.valueOf(1 + random.nextInt(90_000), 2),
                random.nextInt(9) == 0 ? "failed" : "paid",
                random.nextBoolean() ? "eu" : "us",
                START + 2L * number - random.nextInt(400));
    }

    String json() {
        return """
                {"payment_id":"%s","merchant_id":"%s","customer_id":"%s","amount":%s,"currency":"EUR","status":"%s",\
                "payment_method":"card","region":"%s","created_at":"%s"}""".formatted(id, merchant, customer, amount, status, region, Instant.ofEpochSecond(seconds));
    }

    String line() {
        return line(id, merchant, customer, amount, status, region, seconds);
    }

    private static String line(Object... values) {
        return Stream.of(values).map(LakeReader::text).collect(Collectors.joining(" "));
    }

    static List<String> hourly(List<Payment> payments) {
        return grouped(
                payments,
                payment -> line(payment.merchant, payment.region, payment.seconds / 3600 * 3600),
                group -> line(
                        group.size(),
                        volume(group),
                        group.stream()
                                .filter(payment -> payment.status.equals("failed"))
                                .count(),
                        distinct(group, Payment::customer)));
    }

    static List<String> signals(List<Payment> payments) {
        return grouped(
                payments,
                payment -> line(payment.customer, payment.seconds / 300 * 300),
                group -> line(
                        group.size(),
                        volume(group),
                        distinct(group, Payment::merchant),
                        distinct(group, Payment::region),
                        group.size() > 10 || volume(group).compareTo(BigDecimal.valueOf(5000)) > 0));
    }

    private static List<String> grouped(
            List<Payment> payments, Function<Payment, String> key, Function<List<Payment>, String> aggregates) {
        return payments.stream().collect(Collectors.groupingBy(key)).entrySet().stream()
                .map(group -> group.getKey() + " " + aggregates.apply(group.getValue()))
                .sorted()
                .toList();
    }

    private static BigDecimal volume(List<Payment> group) {
        return group.stream().map(Payment::amount).reduce(BigDecimal.ZERO, BigDecimal::add);
    }

    private static long distinct(List<Payment> group, Function<Payment, String> column) {
        return group.stream().map(column).distinct().count();
    }
}
