// One self-sorting step of radix F within a butterfly, after steps whose radices multiply to DONE.
#if F > 1
{
    Complex next[R];
    UNROLL for (int j = 0; j < R / F; j++) {
        Complex a[F];
        UNROLL for (int i = 0; i < F; i++) {
            const int k = j % DONE * i * (R / (DONE * F));
            const Complex value = v[j + i * (R / F)];
            const Pair root = (Pair)(roots[2 * k], roots[2 * k + 1]);
            a[i] = !k ? value : 4 * k == R ? quarter_turn(value) : turned(value, root);
        }
        Complex *out = next + j / DONE * DONE * F + j % DONE;
#if F == 2
        out[0] = plus(a[0], a[1]);
        out[DONE] = minus(a[0], a[1]);
#elif F == 4
        const Complex even = plus(a[0], a[2]), odd = plus(a[1], a[3]);
        const Complex near = minus(a[0], a[2]), far = quarter_turn(minus(a[1], a[3]));
        out[0] = plus(even, odd);
        out[DONE] = plus(near, far);
        out[2 * DONE] = minus(even, odd);
        out[3 * DONE] = minus(near, far);
#else
        // Outputs k and F - k share their products: cosines weigh the sums of opposite inputs, sines the differences.
        Complex total = a[0];
        UNROLL for (int i = 1; i <= F / 2; i++) {
            const Complex sum = plus(a[i], a[F - i]);
            a[F - i] = minus(a[i], a[F - i]);
            a[i] = sum;
            total = plus(total, sum);
        }
        out[0] = total;
        UNROLL for (int k = 1; k <= F / 2; k++) {
            Complex even = a[0], odd;
            UNROLL for (int i = 1; i <= F / 2; i++) {
                const Real c = roots[i * k % F * (R / F) * 2], s = roots[i * k % F * (R / F) * 2 + 1];
                even = (Complex){MULTIPLY_ADD(a[i].re, c, even.re), MULTIPLY_ADD(a[i].im, c, even.im)};
                odd.re = i == 1 ? a[F - i].im * -s : MULTIPLY_ADD(a[F - i].im, -s, odd.re);
                odd.im = i == 1 ? a[F - i].re * s : MULTIPLY_ADD(a[F - i].re, s, odd.im);
            }
            out[k * DONE] = plus(even, odd);
            out[(F - k) * DONE] = minus(even, odd);
        }
#endif
    }
    UNROLL for (int i = 0; i < R; i++) v[i] = next[i];
}
#endif
#undef F
#undef DONE
