package io.freshet.cli.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.ongres.scram.common.ScramFunctions;
import com.ongres.scram.common.ScramMechanism;
import com.ongres.scram.common.StringPreparation;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The server's side of SCRAM-SHA-256 (RFC 7677), without channel binding. It keeps no password. */
final class Scram {
    static final String MECHANISM = "SCRAM-SHA-256";

    private static final ScramMechanism SHA_256 = ScramMechanism.SCRAM_SHA_256;
    private static final int ITERATIONS = 4096;
    private static final int PROOF_BYTES = 32;
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final Pattern FIRST = Pattern.compile("([ny],,)(n=[^,]*,r=([^,]+).*)");
    private static final Pattern FINAL = Pattern.compile("(c=([^,]+),r=([^,]+).*),p=([A-Za-z0-9+/]{43}=)");

    private final byte[] salt = randomBytes();
    private final byte[] storedKey;
    private final byte[] serverKey;

    Scram(String password) {
        byte[] salted = ScramFunctions.saltedPassword(
                SHA_256, StringPreparation.POSTGRESQL_PREPARATION, password.toCharArray(), salt, ITERATIONS);
        storedKey = ScramFunctions.storedKey(SHA_256, ScramFunctions.clientKey(SHA_256, salted));
        serverKey = ScramFunctions.serverKey(SHA_256, salted);
    }

    private static byte[] randomBytes() {
        byte[] bytes = new byte[18];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    private static String base64(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }

    private static Matcher parse(Pattern pattern, String message) {
        Matcher parts = pattern.matcher(message);
        if (!parts.matches()) {
            throw new Refusal(Refusal.PROTOCOL, "the SCRAM message is malformed");
        }
        return parts;
    }

    Exchange begin(String clientFirst) {
        return new Exchange(parse(FIRST, clientFirst));
    }

    /** One client's attempt. */
    final class Exchange {
        private final Matcher first;
        private final String nonce;

        private Exchange(Matcher first) {
            this.first = first;
            nonce = first.group(3) + base64(randomBytes());
        }

        String challenge() {
            return "r=" + nonce + ",s=" + base64(salt) + ",i=" + ITERATIONS;
        }

        /** The server's own proof, if the client's is right. */
        Optional<String> finish(String clientFinal) {
            Matcher last = parse(FINAL, clientFinal);
            String conversation = first.group(2) + "," + challenge() + "," + last.group(1);
            byte[] proof = Arrays.copyOf(Base64.getDecoder().decode(last.group(4)), PROOF_BYTES);
            boolean right = last.group(2).equals(base64(first.group(1).getBytes(UTF_8)))
                    && last.group(3).equals(nonce)
                    && ScramFunctions.verifyClientProof(SHA_256, proof, storedKey, conversation);
            return right
                    ? Optional.of("v=" + base64(ScramFunctions.serverSignature(SHA_256, serverKey, conversation)))
                    : Optional.empty();
        }
    }
}
