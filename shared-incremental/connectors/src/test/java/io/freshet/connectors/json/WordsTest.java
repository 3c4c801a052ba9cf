package io.freshet.connectors.json;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class WordsTest {
    @Test
    void everyByteIsToldApartInEveryPlace() {
        for (int value = 0; value < 256; value++) {
            for (int place = 0; place < 19; place++) {
                byte[] text = new byte[19];
                Arrays.fill(text, (byte) '7');
                text[place] = (byte) value;
                boolean special = value < ' ' || value > 127 || value == '"' || value == '\\';
                for (int end : new int[] {5, 16, 19}) {
                    assertThat(Words.findSpecial(text, 0, end)).isEqualTo(special ? Math.min(place, end) : end);
                    assertThat(Words.findNonDigit(text, 0, end))
                            .isEqualTo(value < '0' || value > '9' ? Math.min(place, end) : end);
                }
            }
        }
    }

    @Test
    void aNumberOfAnyLengthIsReadWhateverFollowsIt() {
        Random random = new Random(1);
        for (int round = 0; round < 20_000; round++) {
            String digits = "%018d"
                    .formatted(random.nextLong(1_000_000_000_000_000_000L))
                    .substring(round % 18);
            byte[] text = (":" + digits + "9,\"next\"".substring(random.nextInt(9))).getBytes(US_ASCII);
            assertThat(Words.number(text, 1, 1 + digits.length())).isEqualTo(Long.parseLong(digits));
        }
    }
}
