package io.github.delaytask.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.springframework.core.io.ClassPathResource;

/** The Lua scripts, each put together from the prelude and its files. */
enum Script {
    WRITE("tasks", "ordering", "timers", "write"),
    EXCHANGE("tasks", "ordering", "timers", "exchange"),
    STATS("stats"),
    LIST("list"),
    READ("read"),
    DROP("drop"),
    REGISTRY("registry");

    final String text;
    final String sha;

    Script(String... files) {
        try {
            StringBuilder source = new StringBuilder(read("prelude"));
            for (String file : files) {
                source.append(read(file));
            }
            text = Keys.number(source.toString());
            sha = HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(text.getBytes(UTF_8)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String read(String file) throws IOException {
        return new ClassPathResource(file + ".lua", Script.class).getContentAsString(UTF_8);
    }
}
