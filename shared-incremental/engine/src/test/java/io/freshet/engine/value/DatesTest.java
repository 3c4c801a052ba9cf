package io.freshet.engine.value;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DatesTest {
    private final Random random = new Random(7);

    @Test
    void theCalendarAgreesWithJavaTime() {
        for (int round = 0; round < 20_000; round++) {
            long day = round % 2 == 0 ? random.nextInt(-50_000, 50_000) : random.nextInt(-2_400_000, 106_000_000);
            int months = random.nextInt(-500, 500);
            LocalDate date = LocalDate.ofEpochDay(day);
            assertThat(new long[] {
                        Dates.year(day),
                        Dates.month(day),
                        Dates.dayOfMonth(day),
                        Dates.isoDayOfWeek(day),
                        Dates.lengthOfMonth(date.getYear(), date.getMonthValue()),
                        Dates.epochDay(date.getYear(), date.getMonthValue(), date.getDayOfMonth()),
                        Dates.plusMonths(day, months)
                    })
                    .isEqualTo(new long[] {
                        date.getYear(),
                        date.getMonthValue(),
                        date.getDayOfMonth(),
                        date.getDayOfWeek().getValue(),
                        date.lengthOfMonth(),
                        day,
                        date.plusMonths(months).toEpochDay()
                    });
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"America/New_York", "australia/lord_howe", "Pacific/Apia", "+05:45"})
    void everyHourOfAYearMovesBetweenClockAndInstantAsInJavaTime(String name) {
        ZoneId zone = Zones.find(name).orElseThrow();
        for (LocalDateTime time = LocalDateTime.of(2011, 1, 1, 0, 15);
                time.getYear() == 2011;
                time = time.plusHours(1)) {
            ZonedDateTime expected = time.atZone(zone).withLaterOffsetAtOverlap();
            long instant = Zones.toInstant(micros(time), zone);
            assertThat(instant).isEqualTo(expected.toEpochSecond() * Dates.MICROS_PER_SECOND);
            assertThat(Zones.toLocal(instant, zone)).isEqualTo(micros(expected.toLocalDateTime()));
        }
    }

    private static long micros(LocalDateTime time) {
        return time.toEpochSecond(ZoneOffset.UTC) * Dates.MICROS_PER_SECOND;
    }
}
