# Installing, and the Debian package. The library and the recipes are inside the program.

PREFIX ?= /usr/local
SHARE = $(DESTDIR)$(PREFIX)/share
VERSION = $(shell sed -n 's/.*SBL_VERSION "\(.*\)"/\1/p' kernels/core/version.h | tr - '~')
DEB_MAINTAINER ?= sbl developers

.PHONY: test-install install uninstall deb docs
install: all
	install -D $(BUILD)/sbl "$(DESTDIR)$(PREFIX)/bin/sbl"
	@for file in $(EMULATOR_FILES:$(BUILD)/%=%); do \
	  install -D -m 644 $(BUILD)/$$file "$(DESTDIR)$(PREFIX)/lib/sbl/$$file" || exit; done
	install -D -m 644 packaging/sbl.1 "$(SHARE)/man/man1/sbl.1"
	install -D -m 644 packaging/sbl.bash "$(SHARE)/bash-completion/completions/sbl"
	install -D -m 644 packaging/sbl.zsh "$(SHARE)/zsh/site-functions/_sbl"
	install -D -m 644 -t "$(SHARE)/sbl/api" $(REFERENCE)
	install -D -m 644 -t "$(SHARE)/doc/sbl" README.md CHANGELOG.md
	install -D -m 644 -t "$(SHARE)/doc/sbl/docs" docs/*

uninstall:
	rm -f "$(DESTDIR)$(PREFIX)/bin/sbl" "$(SHARE)/man/man1/sbl.1" "$(SHARE)/bash-completion/completions/sbl" \
	  "$(SHARE)/zsh/site-functions/_sbl"
	rm -rf "$(SHARE)/sbl/api" "$(SHARE)/doc/sbl" "$(DESTDIR)$(PREFIX)/lib/sbl"
	[ ! -d "$(SHARE)/sbl" ] || rmdir --ignore-fail-on-non-empty "$(SHARE)/sbl"

deb: all
	@rm -rf $(BUILD)/deb $(BUILD)/sbl_*.deb && $(MAKE) -s install PREFIX=/usr DESTDIR=$(abspath $(BUILD))/deb/root
	@sh packaging/deb.sh $(BUILD) $(VERSION) "$(DEB_MAINTAINER)"

test-install: deb
	+@bash tests/dist/try-install.sh $(BUILD)

docs: $(BUILD)/sbl
	$(BUILD)/sbl -e 'require("sbl.native").write_file("docs/api.md", require("sbl.reference.markdown")())'
