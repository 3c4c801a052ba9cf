package io.freshet.engine.data;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ByteRangesTest {
    @Test
    void rangesThatDifferInOneByteCompareAsTheLibrarySays() {
        Random random = new Random(1);
        for (int round = 0; round < 50_000; round++) {
            int length = random.nextInt(34);
            int start = random.nextInt(3);
            byte[] left = new byte[length + random.nextInt(10)];
            byte[] right = new byte[start + length + random.nextInt(10)];
            random.nextBytes(left);
            random.nextBytes(right);
            System.arraycopy(left, 0, right, start, length);
            if (length > 0 && random.nextBoolean()) {
                left[random.nextInt(length)] ^= (byte) (1 << random.nextInt(8));
            }
            int other = random.nextInt(right.length - start + 1);

            assertThat(ByteRanges.equal(left, 0, right, start, length))
                    .isEqualTo(Arrays.equals(left, 0, length, right, start, start + length));
            assertThat(Integer.signum(ByteRanges.compare(left, 0, length, right, start, other)))
                    .isEqualTo(Integer.signum(Arrays.compareUnsigned(left, 0, length, right, start, start + other)));
        }
    }
}
