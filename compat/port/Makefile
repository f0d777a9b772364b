PORTNAME=	pmckit
DISTVERSION=	0.2.0
CATEGORIES=	devel benchmarks
MASTER_SITES=	# none: put the tarball of "make dist" in DISTDIR, and run "make makesum"

MAINTAINER=	ports@FreeBSD.org
COMMENT=	Flame graphs, tables and JSON from hwpmc logs

LICENSE=	BSD2CLAUSE
LICENSE_FILE=	${WRKSRC}/LICENSE

BUILD_DEPENDS=	${LOCALBASE}/include/uthash.h:devel/uthash \
		${LOCALBASE}/lib/libiberty.a:devel/gnulibiberty \
		llvm19>0:devel/llvm19 \
		${LOCALBASE}/lib/libdwarf.a:devel/libdwarf
LIB_DEPENDS=	libzstd.so:archivers/zstd \
		libZydis.so:devel/zydis
# Programs that use libpmcimage link libiberty themselves.
RUN_DEPENDS=	${LOCALBASE}/lib/libiberty.a:devel/gnulibiberty

USES=		gmake localbase:ldflags
USE_LDCONFIG=	yes

MAKEFILE=	GNUmakefile
MAKE_ARGS=	V=1

PORTDOCS=	*

OPTIONS_DEFINE=	DOCS

post-install:
	${STRIP_CMD} ${STAGEDIR}${PREFIX}/bin/pmc* \
		${STAGEDIR}${PREFIX}/lib/libpmc*.so.* \
		${STAGEDIR}${PREFIX}/lib/libpmcprobe.so

.include <bsd.port.mk>
