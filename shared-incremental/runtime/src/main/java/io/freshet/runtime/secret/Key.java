package io.freshet.runtime.secret;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Optional;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * AES-256 in GCM. The nonce is a keyed hash of the text, so equal passwords are sealed alike: sinks with the same
 * credentials then share one catalog client, and can commit in one transaction.
 */
final class Key {
    static final int BYTES = 32;
    private static final int NONCE_BYTES = 12;
    private static final int TAG_BITS = 128;
    private static final int ID_BYTES = 4;

    private final String id;
    private final byte[] cipherKey;
    private final byte[] nonceKey;

    Key(byte[] material) {
        id = HexFormat.of().formatHex(hash(material, "id"), 0, ID_BYTES);
        cipherKey = hash(material, "cipher");
        nonceKey = hash(material, "nonce");
    }

    private static byte[] hash(byte[] key, String text) {
        return Hashing.hmacSha256(key).hashString(text, UTF_8).asBytes();
    }

    /** Names the key in messages, and tells nothing about it. */
    String id() {
        return id;
    }

    Sealed.Encrypted encrypt(String text) {
        byte[] nonce = Arrays.copyOf(hash(nonceKey, text), NONCE_BYTES);
        try {
            return new Sealed.Encrypted(
                    id,
                    Base64.getEncoder()
                            .encodeToString(Bytes.concat(
                                    nonce, cipher(Cipher.ENCRYPT_MODE, nonce).doFinal(text.getBytes(UTF_8)))));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JVM lacks AES-GCM", e);
        }
    }

    /** The text, unless what was stored has been changed. */
    Optional<String> decrypt(Sealed.Encrypted value) {
        try {
            byte[] bytes = Base64.getDecoder().decode(value.base64());
            if (bytes.length < NONCE_BYTES + TAG_BITS / Byte.SIZE) {
                return Optional.empty();
            }
            return Optional.of(new String(
                    cipher(Cipher.DECRYPT_MODE, bytes).doFinal(bytes, NONCE_BYTES, bytes.length - NONCE_BYTES), UTF_8));
        } catch (AEADBadTagException | IllegalArgumentException e) {
            return Optional.empty();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JVM lacks AES-GCM", e);
        }
    }

    private Cipher cipher(int mode, byte[] nonce) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(mode, new SecretKeySpec(cipherKey, "AES"), new GCMParameterSpec(TAG_BITS, nonce, 0, NONCE_BYTES));
        return cipher;
    }
}
