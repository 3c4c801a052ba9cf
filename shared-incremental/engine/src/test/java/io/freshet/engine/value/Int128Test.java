package io.freshet.engine.value;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.Random;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

class Int128Test {
    private static final int ROUNDS = 20_000;

    private final Random random = new Random(3);
    private final Int128 value = new Int128();
    private final Int128 other = new Int128();

    @Test
    void sumsAndProductsAgreeWithBigIntegerOrSayThatTheyOverflow() {
        for (int round = 0; round < ROUNDS; round++) {
            BigInteger left = next();
            BigInteger right = next();
            other.set(right);
            check(left, () -> value.add(other.high(), other.low()), left.add(right));
            check(left, () -> value.subtract(other.high(), other.low()), left.subtract(right));
            if (left.multiply(right).negate().bitLength() < 128
                    || left.multiply(right).bitLength() >= 128) {
                check(left, () -> value.multiply(other.high(), other.low()), left.multiply(right));
            }
        }
    }

    @Test
    void quotientsAndRemaindersAgreeWithBigDecimal() {
        List<RoundingMode> modes =
                List.of(RoundingMode.HALF_UP, RoundingMode.DOWN, RoundingMode.FLOOR, RoundingMode.CEILING);
        for (int round = 0; round < ROUNDS; round++) {
            BigInteger left = next();
            BigInteger right = next();
            if (right.signum() == 0) {
                continue;
            }
            RoundingMode mode = modes.get(round % modes.size());
            other.set(right);
            value.set(left);
            value.divide(other.high(), other.low(), mode);
            assertThat(value.toBigInteger())
                    .isEqualTo(new BigDecimal(left)
                            .divide(new BigDecimal(right), 0, mode)
                            .toBigInteger());
            value.set(left);
            value.remainder(other.high(), other.low());
            assertThat(value.toBigInteger()).isEqualTo(left.remainder(right));
        }
    }

    @Test
    void decimalsOfAnyScaleCompareAndBecomeTheNearestDouble() {
        for (int round = 0; round < ROUNDS; round++) {
            BigDecimal left = new BigDecimal(
                    random.nextBoolean()
                            ? next()
                            : BigInteger.TEN.pow(random.nextInt(28)).multiply(BigInteger.valueOf(random.nextInt())),
                    random.nextInt(39));
            BigDecimal right = new BigDecimal(next(), random.nextInt(39));
            value.set(left.unscaledValue());
            other.set(right.unscaledValue());
            assertThat(Integer.signum(Decimals.compare(value, left.scale(), other, right.scale())))
                    .isEqualTo(left.compareTo(right));
            value.set(left.unscaledValue());
            assertThat(Decimals.toDouble(value, left.scale())).isEqualTo(Double.parseDouble(left.toString()));
        }
    }

    private void check(BigInteger start, BooleanSupplier operation, BigInteger expected) {
        value.set(start);
        assertThat(operation.getAsBoolean() ? value.toBigInteger() : null)
                .isEqualTo(expected.bitLength() < 128 ? expected : null);
    }

    /** A number of any length, often next to a power of two, where carries happen. */
    private BigInteger next() {
        int bits = random.nextInt(128);
        BigInteger magnitude = random.nextInt(3) == 0
                ? BigInteger.ONE.shiftLeft(Math.min(bits, 126)).add(BigInteger.valueOf(random.nextInt(-1, 2)))
                : new BigInteger(bits, random);
        return random.nextBoolean() ? magnitude : magnitude.negate();
    }
}
