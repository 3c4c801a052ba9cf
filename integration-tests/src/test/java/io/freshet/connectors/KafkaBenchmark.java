package io.freshet.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.source.Source;
import io.freshet.testing.KafkaService;
import io.freshet.testing.Services;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** Prints how fast one reader drains a backlog, and what a small step costs. The build runs this only when it is named. */
class KafkaBenchmark {
    private static final int MESSAGES = 1_000_000;
    private static final int DRAINS = 9;
    private static final int STEPS = 1001;

    @Test
    void backlogAndSmallSteps() throws Exception {
        KafkaService kafka = Services.kafka();
        String topic = kafka.createTopic(2);
        try (KafkaProducer<String, String> producer = kafka.producer(Map.of("batch.size", 256 << 10));
                TopicFollower follower = new TopicFollower(kafka.address(), topic, Map.of()).start()) {
            for (int n = 0; n < MESSAGES; n++) {
                producer.send(new ProducerRecord<>(topic, n % 2, null, message(n)));
            }
            producer.flush();
            String backlogEnd = follower.source.end();
            double[] rates = new double[DRAINS];
            Arrays.setAll(rates, drain -> drain(follower, backlogEnd));
            follower.position = backlogEnd;

            double[] ends = new double[STEPS];
            double[] steps = new double[STEPS];
            for (int step = 0; step < STEPS; step++) {
                producer.send(new ProducerRecord<>(topic, step % 2, null, message(step)))
                        .get();
                long start = System.nanoTime();
                String end = follower.source.end();
                long found = System.nanoTime();
                assertThat(follower.drainTo(end, () -> 100)).containsExactly((long) step);
                ends[step] = (found - start) / 1e6;
                steps[step] = (System.nanoTime() - found) / 1e6;
            }
            System.out.printf(
                    "backlog %.2f million messages a second; finding the end %.2f ms; reading one message %.2f ms%n",
                    median(rates), median(ends), median(steps));
        }
    }

    private static double drain(TopicFollower follower, String end) {
        AtomicLong rows = new AtomicLong();
        long start = System.nanoTime();
        for (String position = follower.position; follower.source.backlog(position, end) > 0; ) {
            Source.Range range = follower.source.next(position, end, 50_000);
            follower.reader.read(range.splits(), follower.errors::add).forEach(delta -> rows.addAndGet(delta.size()));
            position = range.end();
        }
        assertThat(rows).hasValue(MESSAGES);
        return 1e3 * MESSAGES / (System.nanoTime() - start);
    }

    private static String message(int n) {
        return "{\"n\": " + n + ", \"customer_name\": \"Customer " + n % 9973 + "\", \"quantity\": " + n % 97
                + ", \"store_number\": " + n % 2003 + ", \"delivery_town\": \"Port Town " + n % 811 + "\"}";
    }

    private static double median(double[] values) {
        Arrays.sort(values);
        return values[values.length / 2];
    }
}
