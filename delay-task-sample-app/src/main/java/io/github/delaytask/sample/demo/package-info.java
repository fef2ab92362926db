/** Made-up traffic, so that the dashboard has something to show. {@code sample.demo=false} turns it off. */
@NullMarked
package io.github.delaytask.sample.demo;

import org.jspecify.annotations.NullMarked;
